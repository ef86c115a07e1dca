import asyncio
import inspect

import pytest

from tunewell import TunewellError, csf_guarded


def record_call(calls):
    calls.append(True)
    return "done"


async def record_async_call(calls):
    return record_call(calls)


@pytest.mark.parametrize(
    ("function", "get_result"), [(record_call, str), (record_async_call, asyncio.run)], ids=["sync", "async"]
)
def test_guarded_function_runs_only_within_the_current_epsilon(workspace, function, get_result):
    guarded_function = csf_guarded(hazards=["llm_call", "code_execute"])(function)
    calls = []
    assert inspect.iscoroutinefunction(guarded_function) == inspect.iscoroutinefunction(function)
    assert get_result(guarded_function(calls)) == "done"

    workspace.safety.update_policy("Ann", epsilon="0.14")
    with pytest.raises(TunewellError) as error:
        get_result(guarded_function(calls))

    assert error.value.code == "hazard_bound_exceeded"
    assert calls == [True]
    assert len(list(workspace.audit_log.search_entries(subject=function.__name__))) == 2


def test_unknown_hazard_is_rejected_at_decoration():
    with pytest.raises(TunewellError) as error:
        csf_guarded(hazards=["llm_cal"])
    assert error.value.details["suggestion"] == "llm_call"
