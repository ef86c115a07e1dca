"""A decorator that runs a hazard check before each call of a function."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, cast

from tunewell.application.workspace import Workspace
from tunewell.safety.policy import SafetyPolicy
from tunewell.safety.resource_limits import LimitExceededError


def csf_guarded[F: Callable[..., Any]](*, hazards: Sequence[str]) -> Callable[[F], F]:
    """Return a decorator that lets a function run only if the bound of `hazards` is within the user's epsilon.

    Each check is logged. Over epsilon, the call raises `TunewellError`, and no approval is requested.
    """
    # An unknown hazard name raises here, and not at the first call.
    SafetyPolicy().verify_hazards(hazards)

    def decorate_function(function: F) -> F:
        @functools.wraps(function)
        def call_sync(*args: Any, **kwargs: Any) -> Any:
            _verify_hazards(hazards, function.__qualname__)
            return function(*args, **kwargs)

        @functools.wraps(function)
        async def call_async(*args: Any, **kwargs: Any) -> Any:
            _verify_hazards(hazards, function.__qualname__)
            return await function(*args, **kwargs)

        return cast("F", call_async if inspect.iscoroutinefunction(function) else call_sync)

    return decorate_function


def _verify_hazards(hazards: Sequence[str], function_name: str) -> None:
    with Workspace(has_log_file=False) as workspace:
        decision = workspace.safety.verify_hazards(hazards, function_name)
    if not decision.is_safe:
        raise LimitExceededError(
            f"{function_name} was not run. {decision}", code="hazard_bound_exceeded", function_name=function_name
        )
