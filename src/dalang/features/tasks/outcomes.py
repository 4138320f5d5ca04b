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
#: The project's users have it.
DELIVERED = (WorkOutcome.LANDED, WorkOutcome.DONE_ELSEWHERE)
#: Nothing is left to do, and nothing was given up.
SETTLED = (*DELIVERED, WorkOutcome.NO_CHANGES)

_OF_STAGE = {"backlog": WorkOutcome.NOT_STARTED, "cancelled": WorkOutcome.CANCELLED}
_OF_LANDING = {
    "failed": WorkOutcome.REFUSED,
    "conflict": WorkOutcome.REFUSED,
    "reverted": WorkOutcome.REVERTED,
}


def outcome_of(
    stage: str,
    landing: Mapping[str, Any] | None,
    *,
    has_work: bool,
    no_changes: bool,
    has_problem: bool = False,
) -> WorkOutcome:
    """Deleting a task changes nothing here: work that has landed stays on its target."""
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
