from decimal import Decimal

import pytest

from tunewell.core.errors import NotFoundError
from tunewell.safety.policy import SafetyPolicy


def test_hazard_decision_has_the_documented_json():
    assert SafetyPolicy().verify_hazards(["llm_call", "external_api"]).model_dump(mode="json") == {
        "is_safe": True,
        "bound_value": 0.13,
        "strategy": "union_bound",
        "details": {
            "hazards": {"llm_call": 0.05, "external_api": 0.08},
            "epsilon": 0.2,
            "combined_bound": 0.13,
            "margin": 0.07,
        },
    }


@pytest.mark.parametrize(
    ("strategy", "expected_bound", "is_safe"), [("union_bound", "0.24", False), ("worst_case", "0.10", True)]
)
def test_strategy_combines_the_distinct_hazards(strategy, expected_bound, is_safe):
    hazard_names = ["llm_call", "external_api", "code_execute", "file_write", "llm_call"]
    decision = SafetyPolicy(strategy=strategy).verify_hazards(hazard_names)
    assert decision.bound_value == Decimal(expected_bound)
    assert decision.is_safe == is_safe


def test_bound_equal_to_epsilon_is_safe_despite_float_rounding():
    assert 0.05 + 0.10 > 0.15
    assert SafetyPolicy(epsilon=0.15).verify_hazards(["llm_call", "code_execute"]).is_safe


def test_unknown_hazard_is_rejected_with_a_suggestion():
    with pytest.raises(NotFoundError) as error:
        SafetyPolicy().verify_hazards(["llm_cal"])
    assert error.value.code == "unknown_name"
    assert error.value.details["suggestion"] == "llm_call"
