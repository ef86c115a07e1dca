"""Digests identify stored data, approvals and cache entries, so their values must never change.

The inputs are written as stored JSON, which is independent of the attribute names in the source.
"""

import hashlib
import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

from pydantic import TypeAdapter

from tests.golden.snapshots import assert_matches_snapshot
from tunewell.core.digest import compute_digest
from tunewell.core.text import normalize_text
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutSet
from tunewell.datasets.train_set import TrainSet
from tunewell.goals.definition import Goal
from tunewell.llm.cache import CachedModel
from tunewell.llm.protocol import Completion, CompletionRequest
from tunewell.safety.approvals import ApprovalPrompt
from tunewell.safety.policy import SafetyPolicy
from tunewell.versioning.dataset_repository import build_dataset_ref
from tunewell.versioning.definition import WorkflowDefinition
from tunewell.workflows.config import PipelineConfig

TEXTS = ["", "Plain", "  Two\tWORDS\n", "Straße", "\ufb01ne \uff21\uff11", "cafe\u0301", "請求書\u00a0🙂"]
EXAMPLES = [{"input": "My invoice is wrong", "expected": "Billing"}, {"input": "Où est-il ?", "expected": "Delivery"}]
VALIDATORS = [
    {"name": "listed"},
    {"name": "number"},
    {"name": "number", "whole": True, "least": 1, "most": 9},
    {"name": "from-input"},
    {"name": "mentions", "words": ["kg"]},
    {"name": "avoids", "words": ["sorry"]},
    {"name": "short"},
    {"name": "short", "most_words": 3},
    {"name": "looks-like", "samples": ["AB-12"]},
    {"name": "python", "label": "has a unit"},
]
TASK_TYPES = [
    *({"name": name} for name in ("one-of", "choice", "number", "piece", "exact", "contains")),
    {"name": "number", "tolerance": "0.5", "decimal_mark": ","},
    {"name": "fields", "fields": ["city", "code"]},
    {"name": "fields", "fields": ["city", "code"], "code_fields": ["code"]},
]
COMPONENTS = [
    {"name": "example-vote"},
    {"name": "example-vote", "hand_over": 0.25},
    {"name": "example-vote", "boosted_labels": ["Billing"], "boost": 2},
    {"name": "shortlist"},
    {"name": "shortlist", "size": 3, "vote_weight": 0.25},
    {"name": "fixed-examples"},
    {"name": "fixed-examples", "count": 4},
    {"name": "similar-examples"},
    {"name": "similar-examples", "count": 3},
    {"name": "reference-notes"},
    {"name": "show-working"},
    {"name": "show-working", "brief": True, "worked_examples": EXAMPLES[:1]},
    {"name": "calculator"},
    {"name": "weigh-options"},
    {"name": "answer-shape"},
    {"name": "sample-and-vote"},
    {"name": "sample-and-vote", "samples": 5},
    {"name": "extra-checks", "checks": [{"name": "listed"}]},
    {"name": "retry"},
    {"name": "second-opinion"},
    {"name": "second-opinion", "model": "large", "below": 0.5},
    {"name": "follow-up", "question": "Are you sure?"},
    {"name": "python-step", "function": "add_unit"},
]
PROMPT = [{"role": "system", "text": "Sort."}, {"role": "user", "text": "Où est-il ?"}]
COMPLETION_REQUESTS = [
    {"kind": "write", "prompt": PROMPT, "max_tokens": 64},
    {"kind": "write", "prompt": PROMPT, "max_tokens": 64, "seed": 3, "start": "Answer:"},
    {"kind": "write", "prompt": PROMPT, "max_tokens": 64, "json_schema": '{"type": "object"}'},
    {"kind": "choose", "prompt": PROMPT, "options": ["a", "b"]},
    {"kind": "choose", "prompt": PROMPT, "options": ["a", "b"], "seed": 1, "weigh_after": "Answer:"},
]


def format_key(value):
    return json.dumps(value, ensure_ascii=False).replace('"', "")


def compute_config_digest(fields):
    return PipelineConfig.model_validate(
        {"model": "small", "encoders": ["encoder"], "examples": "0" * 64} | fields
    ).digest


def compute_workflow_digest(task_fields, workflow_fields=None):
    task = {"wording": "Which team?", "kind": {"name": "one-of"}, "models": ["small"], "encoders": ["encoder"]}
    stored = {
        "task": task | task_fields,
        "practice": {"digest": "0" * 64, "count": 90, "source": "past.csv"},
        "held_out": {"digest": "1" * 64, "count": 45, "source": "held.csv"},
    }
    return WorkflowDefinition.model_validate(stored | (workflow_fields or {})).digest


def query_database(home, query):
    with closing(sqlite3.connect(home / "tunewell.db")) as connection:
        return connection.execute(query).fetchall()


def test_text_normalization_and_input_hashes():
    assert_matches_snapshot("digests_text", {text: [normalize_text(text), compute_input_hash(text)] for text in TEXTS})


def test_config_digests():
    skill = {"title": "Refunds", "when": "money is mentioned", "do": "Answer Billing."}
    cases = [
        {},
        {"instruction": "Read closely.", "hints": ["Parcels are Delivery."], "skills": [skill]},
        {"code": "def solve(task):\n    return task\n"},
        *({"steps": [component]} for component in COMPONENTS),
    ]
    assert_matches_snapshot("digests_configs", {format_key(case): compute_config_digest(case) for case in cases})


def test_workflow_digests():
    cases = [
        *({"kind": task_type} for task_type in TASK_TYPES),
        *({"checks": [validator]} for validator in VALIDATORS),
        {"optional_steps": ["retry"], "own_steps": COMPONENTS[-2:], "allow_code": True},
    ]
    digests = {format_key(case): compute_workflow_digest(case) for case in cases}
    optional_fields = {
        "budget": {"minutes": 2.5, "rows": 10, "wait_minutes": 3},
        "input_columns": ["text"],
        "prompt_examples": "2" * 64,
        "python": "3" * 64,
        "risk_accepted_by": "Ana",
    }
    digests["all optional fields"] = compute_workflow_digest({}, optional_fields)
    assert_matches_snapshot("digests_workflows", digests)


def test_example_set_digests():
    example_sets = {
        "train": TrainSet.model_validate({"examples": EXAMPLES, "groups": [0, 1]}),
        "train with notes": TrainSet.model_validate({"examples": EXAMPLES, "groups": [0, 0], "notes": ["A note."]}),
        "held out": HeldOutSet.model_validate({"examples": EXAMPLES}),
        "empty held out": HeldOutSet(),
    }
    digests = {name: build_dataset_ref(example_set, "past.csv").digest for name, example_set in example_sets.items()}
    assert_matches_snapshot("digests_example_sets", digests)


def test_policy_signatures():
    cases = [{}, {"epsilon": "0.05", "strategy": "worst_case", "enforced_components": ["retry"]}]
    signatures = {format_key(case): SafetyPolicy.model_validate(case).signature for case in cases}
    assert_matches_snapshot("digests_policies", signatures)


def test_goal_digests():
    read_step = {"id": "read", "action": "read_file", "params": {"path": "note.txt"}}
    ask_step = {"action": "ask_model", "params": {"prompt": "{{step:read}}"}, "priority": 2, "subtasks": [read_step]}
    complete_goal = {
        "goal": "Summarize a note",
        "resource_bounds": {"max_execution_seconds": 600, "max_tokens_per_hour": 2000, "max_cost": 1},
        "guardrails": [{"name": "a", "predicate": "text_absent", "params": {"text": "secret"}, "message": "No."}],
        "checkpoints": [{"predicate": "metric_above", "params": {"metric": "f1", "threshold": 0.9}}],
        "breakpoints": [{"name": "b", "description": "Ask first", "before": "read"}],
        "subtasks": [ask_step],
    }
    goals = {"minimal": {"goal": "Do nothing"}, "complete": complete_goal}
    assert_matches_snapshot(
        "digests_goals", {name: compute_digest(Goal.model_validate(goal)) for name, goal in goals.items()}
    )


def test_approval_request_digests(workspace):
    minimal = {"subject": "abc", "summary": "Write a file.", "why": "It changes files."}
    evidence = [{"title": "Code", "text": "print(1)", "exact": True}]
    cases = {"minimal": minimal, "complete": minimal | {"kind": "outside", "evidence": evidence, "effect": {"a": "1"}}}
    digests = {
        name: workspace.approval_queue.create_request(ApprovalPrompt.model_validate(case)).digest
        for name, case in cases.items()
    }
    assert_matches_snapshot("digests_approval_requests", digests)


def test_audit_log_hash_chain(workspace, data_directory):
    workspace.audit_log.append_entry("workflow", "abc", "Made “T”.", "Ana", count=2, label="é")
    workspace.audit_log.append_entry("safety", "abc", "Checked.")
    rows = query_database(
        data_directory, "SELECT id, at, kind, subject, summary, by, details, hash FROM ledger ORDER BY id"
    )
    previous_hash = ""
    for *columns, stored_hash in rows:
        canonical = json.dumps([previous_hash, columns], separators=(",", ":"))
        assert stored_hash == hashlib.sha256(canonical.encode()).hexdigest()
        previous_hash = stored_hash
    # The timestamp is replaced so that the hash is reproducible.
    columns = [1, "2026-01-01T00:00:00+00:00", *rows[-2][2:-1]]
    assert_matches_snapshot("digests_audit_log", {"columns": columns, "hash": compute_digest("", columns)})


def test_completion_cache_keys(workspace, data_directory, job):
    def generate_completions(requests, job):
        yield 0, Completion(text="a")

    cached_model = CachedModel(
        SimpleNamespace(digest="4" * 64, generate_completions=generate_completions), workspace.database, "owner"
    )
    keys = {}
    for stored in COMPLETION_REQUESTS:
        list(cached_model.generate_completions([TypeAdapter(CompletionRequest).validate_python(stored)], job))
        (new_key,) = {key for (key,) in query_database(data_directory, "SELECT key FROM replies")} - set(keys.values())
        keys[format_key(stored | {"prompt": "..."})] = new_key
    assert_matches_snapshot("digests_completion_cache", keys)
