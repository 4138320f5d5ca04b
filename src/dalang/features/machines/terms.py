"""What this machine has agreed to: the projects whose work it shares, and for whom it works."""

from dalang.core.actors import Actor
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.machines.events import TermsChanged
from dalang.features.machines.schemas import MachineTerms
from dalang.features.machines.views import require_member
from dalang.features.projects.repository import require_present
from dalang.features.projects.service import get_project


def change_terms(uow: UnitOfWork, actor: Actor, terms: MachineTerms) -> None:
    actor.require_admin()
    member, given = require_member(uow), terms.model_dump(exclude_none=True)
    if terms.shares is not None:
        added = [get_project(uow, typed) for typed in terms.shares if typed not in member.shares]
        for project in added:
            require_present(project)
        given["shares"] = [*set(terms.shares) & set(member.shares), *(each.id for each in added)]
    changed = {name: sorted(set(values)) for name, values in given.items()}
    for name, values in changed.items():
        setattr(member, name, values)
    uow.record(TermsChanged(terms=changed), actor)
