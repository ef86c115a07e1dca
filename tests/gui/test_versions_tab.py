from tests.fake_model import TOPICS, generate_tickets
from tunewell.datasets.example import Example


def open_advanced_tab(driver, title):
    driver.select_tab("Versions")
    driver.click_button("Advanced")
    driver.select_tab(title)


def test_versions_are_described_compared_and_rolled_back(tuned_driver, workspace):
    open_advanced_tab(tuned_driver, "Compare")
    tuned_driver.wait_for_text("Proven in round 1. Approved by tester on")
    tuned_driver.wait_for_text("Learned from your examples [minilm-l6")
    tuned_driver.save_screenshot("versions")
    tuned_driver.click_button("Go back to the untuned version")
    tuned_driver.click_button("Go back")
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 0
    tuned_driver.click_button("Go back to version 1")
    tuned_driver.click_button("Go back")
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 1


def test_data_update_is_shown_with_its_own_accuracy(tuned_workflow, workspace, job, open_window):
    update = workspace.learning.prepare_update("Tickets", job, examples=generate_tickets(6, seed=2))
    workspace.learning.approve_update(update, "Ana")
    driver = open_window(workspace, tab_title="Versions")
    driver.wait_for_text("6 examples added.")
    for text in ("Learned from new examples", "Approved by Ana", "Gets 100% right (92 to 100)."):
        assert text in driver.get_visible_text()


def test_submitted_code_is_tried_tested_and_approved(create_workflow, workspace, open_window):
    texts = [ticket.input for ticket in generate_tickets(135)]
    examples = [Example(input=text, expected=text.split()[-1].upper() + "!") for text in texts]
    record = create_workflow(examples=examples[:90], held_out=examples[90:], allow_code=True)
    workspace.safety.update_policy("tester", code_evaluator="stress-test")
    driver = open_window(workspace)
    open_advanced_tab(driver, "Code")
    code = "def solve(task):\n    return task.split()[-1].upper() + '!'\n"
    driver.set_text("main.py", code)
    driver.set_text("Reason", "It is the last word.")
    driver.click_button("Try it on practice examples")
    driver.click_button("Approve")
    driver.wait_for_text("90 of 90 practice examples right.", timeout_seconds=60)
    driver.save_screenshot("code")
    driver.click_button("Test it on held-out examples")
    driver.wait_for_text("The code that will run, cut off")
    driver.click_button("Approve")
    driver.wait_for_text("A piece of code gives the answers", timeout_seconds=60)
    driver.click_button("Approve")
    driver.wait_for_text("Version 1 is in use: code.")
    record = workspace.workflow_service.get_workflow(record.id)
    assert workspace.version_service.get_version(record).config.code.strip() == code.strip()


def test_evolved_skill_enters_the_pareto_front_after_review(create_workflow, workspace, model, open_window):
    def generate_text(request):
        text = request.prompt[-1].text
        if request.kind == "write":
            return f"{request.prefill} {' '.join(TOPICS['Delivery'])}." if "“Delivery”" in text else ""
        return "Delivery" if "The answer is Delivery." in text else "Billing"

    create_workflow()
    model.script = generate_text
    driver = open_window(workspace)
    open_advanced_tab(driver, "Skills")
    driver.click_button("Evolve")
    driver.click_button("Approve")
    driver.wait_until_idle(timeout_seconds=60)
    assert [cells[-1] for cells in driver.get_table_rows("Sets of skills")].count("Best so far") == 1
    driver.save_screenshot("skills")
    driver.click_button("Review skills (1)")
    driver.select_option("Verdict", "Accept")
    driver.save_screenshot("skills-review")
    driver.click_button("Save my decisions")
    driver.wait_until_idle()
    assert [cells[-1] for cells in driver.get_table_rows("Sets of skills")].count("Best so far") == 2
