"""Which landings are verified together, and what a red or green result says of them.

A red batch marks its last landing. The next batch is the first half of those up to the first
mark, so green halves land at once and the mark closes in on the cause.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from dalang.base.projects.api import Recipe
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing import flakiness
from dalang.work.landing.events import TrialChanged
from dalang.work.landing.models import Landing, LandingState, Queue, Trial, TrialOutcome
from dalang.work.landing.settings import LandingSettings
from dalang.work.landing.states import IS_IN_LINE, get_landing, set_state


def in_line(uow: UnitOfWork, queue: Queue) -> list[Landing]:
    query = sa.select(Landing).where(
        IS_IN_LINE,
        Landing.project_id == queue.project_id,
        Landing.destination == queue.destination,
        Landing.target == queue.branch,
    )
    return list(uow.session.scalars(query.order_by(Landing.requested_at)))


def verify_of(landing: Landing, recipe: Recipe) -> str | None:
    """A revert takes away what the task's own command tests, so the project's decides."""
    own = None if landing.reverts else landing.task.verify
    return own or recipe.verify or None


def next_batch(ready: Sequence[Landing], recipe: Recipe, most: int) -> list[Landing]:
    def conditions(landing: Landing) -> tuple[str | None, str | None]:
        worktree = landing.task.worktree
        return verify_of(landing, recipe), worktree.search_path if worktree else None

    most = 1 if ready[0].by_pull_request else most  # each is merged by itself
    alike = [landing for landing in ready if conditions(landing) == conditions(ready[0])][:most]
    suspects = next((n for n, landing in enumerate(alike, 1) if landing.red_trial), None)
    return alike[: max(suspects // 2, 1)] if suspects else alike


def record_green(uow: UnitOfWork, trial_id: str, altered: str | None) -> None:
    trial = end_trial(uow, trial_id, TrialOutcome.PASSED)
    red = flakiness.red_twin(uow, trial)
    for landing in (get_landing(uow, each) for each in trial.landing_ids):
        if red:
            flakiness.mark(landing, red)
        landing.passed_commit, landing.passed_on = trial.commit, trial.onto
        landing.verify, landing.altered, landing.red_trial = trial.verify, altered, None


def record_red(uow: UnitOfWork, trial_id: str, failure: str) -> None:
    trial = end_trial(uow, trial_id, TrialOutcome.FAILED)
    trial.failure = failure
    waiting = in_line(uow, trial.queue)
    if (last := get_landing(uow, trial.landing_ids[-1])) not in waiting:
        return
    had_its_retry = last.red_trial or not uow.settings.of(LandingSettings).retry_red
    last.red_trial = trial.id
    if len(trial.landing_ids) == 1 and had_its_retry:
        for other in waiting:
            if other is not last:
                other.red_trial = None  # their batches held this one, which explains them
        set_state(uow, last.id, LandingState.FAILED, failure)


def end_trial(uow: UnitOfWork, trial_id: str, outcome: TrialOutcome) -> Trial:
    trial = uow.session.get_one(Trial, trial_id)
    trial.outcome, trial.ended_at = outcome, uow.now
    uow.record(TrialChanged(trial_id=trial.id, outcome=outcome, project_id=trial.project_id))
    return trial


def label(uow: UnitOfWork, landing: Landing) -> str | None:
    """What a person should know of a landing that went through."""
    if landing.reverts and landing.part_on == landing.part_commit:
        return f"It was taken off {landing.queue.label} with git."
    if landing.part_on == landing.part_commit:
        return f"Nothing to merge: it changes nothing on {landing.queue.label}."
    if landing.flaky:
        return (
            f"Flaky: the same files failed, then passed. {flakiness.last_red(uow, landing).failure}"
        )
    if landing.altered:
        return f"Setup or verify changed {landing.altered}, as in any clone. That did not land."
    return None if landing.verified else "Unverified: the project has no verify command."
