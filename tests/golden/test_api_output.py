"""The dictionaries that the Python API returns."""

import re

import tunewell
from tests.golden.snapshots import assert_matches_snapshot, mask_document
from tunewell import Model, SearchStrategy, Suite, SuiteCase, Workflow, adapt

CASES = [SuiteCase(f"{number} litres", f"{number} kg") for number in range(1, 43)]


def complete_prompt(prompt):
    number = re.findall(r"(\d+) litres", prompt)[-1]
    return f"{number} kg" if "kg" in prompt else number


def test_return_values(model):
    workflow = Workflow(
        name="weights",
        task="Weigh {input}",
        suite=Suite(CASES[:12], CASES[12:]),
        models={"own": Model(complete_prompt)},
        kind="exact",
    )
    outputs = {"exports": sorted(tunewell.__all__)}
    with adapt(workflow) as tuner:
        outputs["notes"] = tuner.notes
        outputs["confirm"] = tuner.confirm(accepted_by="Ana")
        outputs["baseline"] = tuner.baseline()
        outputs["diagnose"] = tuner.diagnose()
        outputs["propose"] = tuner.propose(SearchStrategy({"prompt": ["Be nice.", "Use kg."]}))
        for label, proposal in zip(("refused", "recommended"), outputs["propose"]["proposals"], strict=True):
            evaluation = tuner.evaluate(proposal)
            outputs[f"evaluate {label}"] = evaluation
            outputs[f"decide {label}"] = tuner.decide(evaluation["report"], proposal)
        outputs["activate"] = tuner.activate(outputs["decide recommended"]["decision"], accepted_by="Ana")
        outputs["run"] = tuner.run("99 litres")
        outputs["run_many"] = tuner.run_many(["98 litres", "1 litres"])
        outputs["rollback"] = tuner.rollback(accepted_by="Ana")
    assert_matches_snapshot("api_output", mask_document(outputs))
