"""Audit log entries as plain-language events, and their filtering. Nothing here touches a widget."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from typing import Literal, NamedTuple

from tunewell.core.formatting import format_local_time
from tunewell.core.jobs import Job
from tunewell.goals.actions import ACTIONS
from tunewell.gui.text import translate_text
from tunewell.storage.audit_log import AuditEntry, AuditLog

type EventKind = Literal["approval", "workflow", "goal", "file", "model", "settings", "check", "other"]

_EVENT_KINDS_BY_ENTRY_KIND: dict[str, EventKind] = {
    "request": "approval",
    "workflow": "workflow",
    "goal": "goal",
    "direct": "file",
    "file": "file",
    "model": "model",
    "settings": "settings",
    "safety": "check",
}


class HistoryEvent(NamedTuple):
    entry_id: int
    local_time: str
    """As "YYYY-MM-DD HH:MM", which sorts as text."""
    kind: EventKind
    subject: str
    text: str
    actor: str
    search_text: str


class EventLog(NamedTuple):
    """All events, newest first, and the hash of the newest entry."""

    events: Sequence[HistoryEvent] = ()
    newest_hash: str = ""


class EventFilter(NamedTuple):
    kinds: Collection[EventKind]
    subject: str
    """The id of a workflow, or "" for any subject."""
    first_date: date
    last_date: date
    query_text: str


def load_events(audit_log: AuditLog, known_log: EventLog, job: Job) -> EventLog:
    """Return `known_log` with the entries that were appended since. After a restored backup, read all of them."""
    new_events: list[HistoryEvent] = []
    newest_hash = ""
    for entry in audit_log.search_entries():
        job.raise_if_cancelled()
        newest_hash = newest_hash or entry.hash
        if entry.hash == known_log.newest_hash:
            return EventLog([*new_events, *known_log.events], newest_hash)
        new_events.append(_build_event(entry))
    return EventLog(new_events, newest_hash)


def filter_events(events: Sequence[HistoryEvent], event_filter: EventFilter) -> list[HistoryEvent]:
    """Return the events that match `event_filter`. Each word of its query must occur in the displayed line."""
    start_time = f"{event_filter.first_date.isoformat()} 00:00"
    end_time = f"{event_filter.last_date.isoformat()} 24:00"
    matches = [
        event
        for event in events
        if event.kind in event_filter.kinds
        and start_time <= event.local_time <= end_time
        and event_filter.subject in ("", event.subject)
    ]
    for word in event_filter.query_text.casefold().split():
        matches = [event for event in matches if word in event.search_text]
    return matches


def _build_event(entry: AuditEntry) -> HistoryEvent:
    local_time = format_local_time(entry.timestamp)
    text = _describe_entry(entry)
    search_text = f"{local_time} {text} {entry.actor}".casefold()
    return HistoryEvent(entry.id, local_time, _classify_entry(entry), entry.subject, text, entry.actor, search_text)


def _classify_entry(entry: AuditEntry) -> EventKind:
    if entry.kind == "request" and entry.details.get("state") == "pending":
        return "check"  # The entry of its resolution is the event.
    if entry.kind == "direct" and entry.subject == "grants":
        return "settings"
    return _EVENT_KINDS_BY_ENTRY_KIND.get(entry.kind, "other")


def _describe_entry(entry: AuditEntry) -> str:
    """Reword the summary of `entry`. A stored summary is hashed, so it keeps the terms of its release."""
    action_name = entry.details.get("action") if entry.kind == "goal" else None
    if action_name and action_name in ACTIONS:
        return translate_text("Finished a step: {title}.").format(title=ACTIONS[action_name].title)
    summary = entry.summary
    for pattern, replacement in _compile_rewrites().get(entry.kind, ()):
        summary = pattern.sub(replacement, summary, count=1)
    return summary


@cache
def _compile_rewrites() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    """Return (pattern, replacement) pairs by entry kind. In a replacement, {0} is the first group of its pattern."""
    baseline_rewrite = (r"in place of version 0\.$", translate_text("in place of the untuned version."))
    round_prefix = r"^Round (\d+) of (“.*”): "
    rewrites = {
        "safety": [
            (r"^Warning, (?:run unasked|no approval needed): (.*)", translate_text("Needed no approval: {0}")),
            baseline_rewrite,
        ],
        "request": [
            (r"^Timed out: (.*)", translate_text("Not answered in time: {0}")),
            (r"^Cancelled: (.*)", translate_text("Withdrawn: {0}")),
            (r"up to the tier (“.*”)\.$", translate_text("up to {0}.")),
            baseline_rewrite,
        ],
        "workflow": [
            (round_prefix + r"recommend\.$", translate_text("Round {0} of {1} found a better version.")),
            (round_prefix + r"refuse\.$", translate_text("Round {0} of {1} proved no gain.")),
            (round_prefix + r"block\.$", translate_text("Round {0} of {1} was blocked, with no result.")),
            (r"^(?:Spent look|Ran final test) \d+ on (.*)\.$", translate_text("Tested a candidate on {0}.")),
            (r"^Activated version 0 of (“.*”)\.$", translate_text("Started {0} with the untuned version.")),
            (r"^Activated version (\d+) of (“.*”)\.$", translate_text("Put version {0} of {1} to use.")),
            (r"^Went back to version 0 of", translate_text("Went back to the untuned version in")),
            (r"^Set the floor of", translate_text("Set the lowest acceptable accuracy of")),
        ],
        "goal": [
            (r"^The goal (“.*”) is done\.$", translate_text("Finished the goal {0}.")),
            (r"^The goal (“.*”) is failed\.$", translate_text("The goal {0} failed.")),
            (r"^The goal (“.*”) is halted\.$", translate_text("A guardrail or a limit stopped the goal {0}.")),
            (r"^The goal (“.*”) is rejected\.$", translate_text("The goal {0} ended, because a step was rejected.")),
            (r"^The goal (“.*”) is timed-out\.$", translate_text("The goal {0} paused, because nobody answered.")),
        ],
    }
    return {
        kind: [(re.compile(pattern), template.format(r"\g<1>", r"\g<2>")) for pattern, template in pairs]
        for kind, pairs in rewrites.items()
    }
