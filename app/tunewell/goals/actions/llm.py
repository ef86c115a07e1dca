"""The actions that send one prompt to a language model."""

from pydantic import Field

from tunewell.core.errors import ModelError
from tunewell.core.formatting import format_list
from tunewell.core.jobs import ProgressEvent
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
from tunewell.llm.protocol import Completion, GenerateRequest, Message, generate_completion
from tunewell.parsing.completions import extract_code
from tunewell.parsing.reasoning import strip_reasoning
from tunewell.safety import sandbox
from tunewell.safety.approvals import Evidence

_MAX_CODE_TOKENS = 700


class _PromptAction(Action):
    """An action that sends one prompt to the model in its `model` field."""

    is_prompt_previewed = True

    def preview(self, context: ActionContext) -> Preview:
        preview = super().preview(context)
        remote_addresses = self.get_remote_addresses(dict(self), context.services)
        if not remote_addresses:
            return preview
        destination = Evidence(title="Where to", text="\n".join(remote_addresses), exact=True)
        summary = f"{self.title}. The text leaves this computer."
        return preview.copy_with(summary=summary, evidence=(*preview.evidence, destination))


class AskModel(_PromptAction):
    """Returns the model's completion of `prompt`, without its reasoning."""

    name = "ask_model"
    title = "Ask the model"
    operation = "ask_model"
    metrics = ()
    prompt_field = "prompt"
    input_field = "prompt"
    prompt: str = given("Question", "text")
    model: str = given("Model", "model", default="")
    max_tokens: int = Field(default=512, ge=1, le=8000, title="Longest reply, in tokens")

    def perform(self, context: ActionContext) -> Result:
        completion = _complete_prompt(context, self.model, self.prompt, self.max_tokens)
        warning = "The reply was cut off." if completion.truncated else ""
        return Result(text=strip_reasoning(completion.text), warning=warning)


class WriteCode(_PromptAction):
    """Returns a generated script for `RunCode`. It does not run the script."""

    name = "write_code"
    title = "Write code"
    operation = "write_code"
    metrics = ()
    prompt_field = "task"
    task: str = given("What the code must do", "text")
    model: str = given("Model", "model", default="")

    def perform(self, context: ActionContext) -> Result:
        module_list = format_list(sandbox.ALLOWED_MODULES, "or")
        prompt = (
            f"Write a short Python script that does this: {self.task}\n\nAny input is in the variable `text`. "
            f"Print the result. Import nothing but {module_list}. Reply with the code only."
        )
        completion = _complete_prompt(context, self.model, prompt, _MAX_CODE_TOKENS)
        code = extract_code(completion.text, is_truncated=completion.truncated)
        if code is None:
            raise ModelError(
                "The model's code was empty or cut off. Ask for something smaller, or use a larger model.",
                code="generated_code_incomplete",
            )
        return Result(text=code, warning="A model wrote this code. It needs review.")


def _complete_prompt(context: ActionContext, model_name: str, prompt: str, max_tokens: int) -> Completion:
    """Complete `prompt` with the chat model `model_name`, or with the default one if that is empty."""
    model_manager = context.services.model_manager
    model_info = model_manager.get_model(model_name, "chat") if model_name else model_manager.get_default_model()
    model = model_manager.open_chat_model(model_info.name, context.job)
    context.job.report_event(ProgressEvent(message="The model is writing"))
    request = GenerateRequest(prompt=(Message(role="user", text=prompt),), max_tokens=max_tokens)
    completion = generate_completion(model, request, context.job)
    if completion.error:
        raise ModelError(completion.error, code="completion_failed", completion_error_code=completion.error_code)
    return completion
