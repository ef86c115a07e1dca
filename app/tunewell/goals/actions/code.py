"""The action that runs code in the sandbox."""

import re

from tunewell.core.errors import InvalidInputError
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
from tunewell.safety import sandbox
from tunewell.safety.approvals import Evidence

_DECIMAL_NUMBER = re.compile(r"-?\d{1,30}(\.\d+)?")


class RunCode(Action):
    """Runs a Python script. If its whole output is a number, that is the metric `value`."""

    name = "run_code"
    title = "Run code, cut off from files and the network"
    operation = "run_code"
    metrics = ("value",)
    input_field = "code"
    code: str = given("Python code", "text")
    text: str = given("Given to it as “text”", "text", default="")

    def preview(self, context: ActionContext) -> Preview:
        evidence = [Evidence(title="The code", text=self.code, exact=True)]
        if self.text:
            evidence.append(Evidence(title="Its input", text=self.text, exact=True))
        return Preview(
            summary="Run code in a closed space (a sandbox), with no access to your files or the network.",
            evidence=tuple(evidence),
        )

    def perform(self, context: ActionContext) -> Result:
        sandbox_result = sandbox.run_script(self.code, context.job, self.text)
        if sandbox_result.error:
            raise InvalidInputError(sandbox_result.error, code="step_code_failed", limit=sandbox_result.limit)
        output = (sandbox_result.printed + sandbox_result.value).strip()
        metrics = {"value": float(output)} if _DECIMAL_NUMBER.fullmatch(output) else {}
        return Result(text=output, metrics=metrics)
