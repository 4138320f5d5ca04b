"""What has become of a task's work. Whatever lists, counts or reports work asks `Task.outcome`."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any


class WorkOutcome(StrEnum):
    NOT_STARTED = "not_started"
    IN_PROGRESS = "in_progress"
    CANCELLED = "cancelled"
    NO_CHANGES = "no_changes"
    READY = "ready"
    LANDING = "landing"
    REPAIRING = "repairing"
    REFUSED = "refused"
    LANDED = "landed"
    REVERTED = "reverted"
    #: Marked done with no work of its own, or its branch had been merged by hand.
    DONE_ELSEWHERE = "done_elsewhere"


#: Finished work that is yet to reach its target.
UNLANDED = (WorkOutcome.READY, WorkOutcome.LANDING, WorkOutcome.REPAIRING, WorkOutcome.REFUSED)
#: It is on its target.
DELIVERED = (WorkOutcome.LANDED, WorkOutcome.DONE_ELSEWHERE)
#: Nothing is left to do, and nothing was given up.
SETTLED = (*DELIVERED, WorkOutcome.NO_CHANGES)

_OF_STAGE = {"backlog": WorkOutcome.NOT_STARTED, "cancelled": WorkOutcome.CANCELLED}
_OF_LANDING = {
    "failed": WorkOutcome.REFUSED,
    "conflict": WorkOutcome.REFUSED,
    "reverted": WorkOutcome.REVERTED,
}


def has_arrived(landing: Mapping[str, Any] | None) -> bool:
    """It brought changes to its target, whether or not they were reverted since."""
    if landing is None or landing.get("no_changes"):
        return False
    return landing["state"] in ("landed", "reverted")


def outcome_of(
    stage: str,
    landing: Mapping[str, Any] | None,
    *,
    has_work: bool,
    no_changes: bool,
    has_problem: bool = False,
    is_deleted: bool = False,
    earlier: Mapping[str, Any] | None = None,
) -> WorkOutcome:
    """That of its newest work, unless that came to nothing and an `earlier` landing still tells."""
    newest = _of_newest_work(stage, landing, has_work, no_changes, has_problem)
    if earlier is None:
        return newest
    if earlier["state"] == "reverted":
        is_missing = newest in (WorkOutcome.NO_CHANGES, WorkOutcome.LANDED)
        return WorkOutcome.REVERTED if is_missing else newest
    is_over = is_deleted or newest is WorkOutcome.CANCELLED or newest in SETTLED
    return WorkOutcome.LANDED if is_over else newest


def _of_newest_work(
    stage: str,
    landing: Mapping[str, Any] | None,
    has_work: bool,
    no_changes: bool,
    has_problem: bool,
) -> WorkOutcome:
    if stage != "done":
        return _OF_STAGE.get(stage, WorkOutcome.IN_PROGRESS)
    if landing is None:
        if has_problem:
            return WorkOutcome.REFUSED
        if no_changes:
            return WorkOutcome.NO_CHANGES
        return WorkOutcome.READY if has_work else WorkOutcome.DONE_ELSEWHERE
    if landing["state"] == "landed":
        if not landing.get("no_changes"):
            return WorkOutcome.LANDED
        return WorkOutcome.NO_CHANGES if no_changes else WorkOutcome.DONE_ELSEWHERE
    if landing.get("repairing"):
        return WorkOutcome.REPAIRING
    return _OF_LANDING.get(landing["state"], WorkOutcome.LANDING)
