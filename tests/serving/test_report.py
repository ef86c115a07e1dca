from html.parser import HTMLParser

from tests.fake_model import generate_tickets


class PageContent(HTMLParser):
    """Collects the tag names, the `src` attributes and the text nodes of a page."""

    def __init__(self):
        super().__init__()
        self.tags = set()
        self.sources = []
        self.texts = set()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources.extend((tag, value) for name, value in attributes if name == "src")

    def handle_data(self, data):
        self.texts.add(data)


def test_a_saved_report_escapes_user_text_and_quotes_no_example(workspace, create_workflow, job, tmp_path):
    name = "<b>Q&A</b>"
    task_prompt = "Which team? <script>1</script> {{ 7 * 7 }}"
    actor = "<i>Zoë</i> $x$"
    create_workflow(name, task_prompt=task_prompt)
    workspace.tuning_service.run_round(name, job, 1)
    workspace.promotion_service.approve_recommendation(name, actor, job)
    path = tmp_path / "report.html"

    workspace.reports.save_report(name, path)

    page = path.read_text("utf-8")
    content = PageContent()
    content.feed(page)
    assert {name, task_prompt, actor} <= content.texts
    assert content.tags.isdisjoint({"script", "i", "link"})
    assert {(tag, source.partition(":")[0]) for tag, source in content.sources} == {("img", "data")}
    assert not any(example.input in page for example in generate_tickets(90) + generate_tickets(45, seed=1))
