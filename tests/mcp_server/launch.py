"""Runs `tunewell mcp` with a model that is correct only when its prompt tells it to look at the topic."""

from functools import partial
from types import SimpleNamespace

from tests.fake_model import ScriptedModel, WordEncoder, classify_ticket, get_prompt_text
from tunewell.cli import main
from tunewell.llm.model_manager import ModelManager


def complete_request(request):
    if "Look at the topic." in get_prompt_text(request):
        return classify_ticket(request.prompt[-1].text)
    return "I am not sure."


if __name__ == "__main__":
    model = ScriptedModel()
    model.script = complete_request
    ModelManager.open_chat_model = lambda model_manager, name, *_: SimpleNamespace(
        digest=name, generate_completions=partial(model.generate_completions, name)
    )
    ModelManager.open_encoder = lambda model_manager, name, job: WordEncoder()
    main(["mcp"])
