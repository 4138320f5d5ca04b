"""What this machine has agreed to: the projects whose work it shares, and for whom it works."""

from dalang.base.projects.api import get_project, require_present
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.events import MachineRevoked, TermsChanged
from dalang.fleet.machines.models import membership, require_member
from dalang.fleet.machines.schemas import MachineTerms


async def change_terms(app: App, actor: Actor, terms: MachineTerms) -> None:
    shared, given = (await app.db.read(require_member)).shares, terms.model_dump(exclude_none=True)
    if terms.shares is not None:
        given["shares"] = [
            each if each in shared else await _sharable(app, each) for each in terms.shares
        ]
    await app.db.write(_store, actor, given)


async def _sharable(app: App, typed: str) -> str:
    require_present(project := await app.db.read(get_project, typed))
    if not (await project.git.attempt("remote", "get-url", "origin")).ok:
        raise Conflict(
            f"Shared work travels through origin, and {project.path} has no remote of that name. "
            "Add one that every machine can push to.",
            code="no_origin",
        )
    return project.id


def follow_revocation(uow: UnitOfWork, revoked: MachineRevoked) -> None:
    """The name may be given to another computer."""
    if (member := membership(uow)) and revoked.name in member.work_for:
        _store(uow, SYSTEM, {"work_for": [*{*member.work_for} - {revoked.name}]})


def _store(uow: UnitOfWork, actor: Actor, given: dict[str, list[str]]) -> None:
    member = require_member(uow)
    changed = {name: sorted(set(values)) for name, values in given.items()}
    for name, values in changed.items():
        setattr(member, name, values)
    uow.record(TermsChanged(terms=changed), actor)
