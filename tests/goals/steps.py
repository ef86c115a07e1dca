"""Builders of a goal's JSON, and common steps."""

EXAMPLE_GOAL = {
    "goal": "Train a sorter for my tickets and put it to use",
    "resource_bounds": {"max_execution_seconds": 600, "max_tokens_per_hour": 200000},
    "guardrails": [
        {
            "name": "code_risk",
            "predicate": "csf_hazard",
            "params": {"action": "code_execute", "max_prob": 0.10},
            "message": "Running code is too risky",
        }
    ],
    "checkpoints": [
        {
            "name": "quality",
            "predicate": "metric_above",
            "params": {"metric": "f1", "threshold": 0.90},
            "description": "Warn if F1 is under 0.90",
        }
    ],
    "breakpoints": [{"name": "last_look", "description": "Ask before it goes live", "active": True}],
    "subtasks": [],
}


def build_step(action, step_id="", **params):
    return {"id": step_id, "action": action, "params": params}


def build_control(predicate, **params):
    """Return a guardrail or a checkpoint."""
    return {"predicate": predicate, "params": params}


def get_step_states(run):
    return [step.state for step in run.steps]


READ_STEP = build_step("read_file", "read", path="note.txt")
ASK_STEP = build_step("ask_model", "ask", prompt="Hello")
WRITE_STEP = build_step("write_file", "save", path="out.txt", text="hello")
ANALYZE_STEP = build_step("analyse_table", "analyze", path="new.csv")
PREDICT_STEP = build_step("run_workflow", "predict", workflow="Tickets", path="new.csv")
