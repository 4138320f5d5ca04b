import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.grids.events import GridsSaved
from dalang.runs.grids.models import GridSet
from dalang.runs.grids.schemas import Grid, Grids
from dalang.runs.runs.api import Run


def read_grids(uow: UnitOfWork, actor: Actor) -> Grids:
    """Deleted runs are left out here, where the grids and the runs are both known for sure."""
    if (stored := uow.session.get(GridSet, actor.id)) is None:
        return Grids(revision=0, grids=[])
    grids = [Grid.model_validate(grid) for grid in stored.grids]
    named = {run_id for grid in grids for run_id in grid.runs}
    existing = set(uow.session.scalars(sa.select(Run.id).where(Run.id.in_(named))))
    for grid in grids:
        grid.runs = [run_id for run_id in grid.runs if run_id in existing]
    return Grids(revision=stored.revision, grids=grids)


def save_grids(uow: UnitOfWork, actor: Actor, new: Grids) -> Grids:
    current = read_grids(uow, actor).revision
    if new.revision != current:
        raise Conflict(
            f"The grids were changed elsewhere, and are now at revision {current}. Make your "
            "change again.",
            code="stale_revision",
        )
    grids = [grid.model_dump() for grid in new.grids]
    uow.session.merge(GridSet(owner=actor.id, revision=current + 1, grids=grids))
    uow.session.flush()
    uow.record(GridsSaved(revision=current + 1), actor)
    return read_grids(uow, actor)
