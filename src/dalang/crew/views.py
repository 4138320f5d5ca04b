"""Showing a crew."""

from collections import defaultdict

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.actors import Actor, Capability
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.channel import Channel
from dalang.crew.mail.models import UNREAD, Mail
from dalang.crew.mail.service import count_unread
from dalang.crew.models import PERSON, Assignment, Issue, Membership, Specialist
from dalang.crew.schemas import CrewOut, SpecialistOut
from dalang.runs.runs.api import adapter_of
from dalang.work.tasks.api import Stage, Task


def list_crews(uow: UnitOfWork) -> list[CrewOut]:
    kept = sa.select(Membership.crew_id).join(Project).where(Project.removed_at.is_(None))
    return [_crew(uow, crew_id) for crew_id in sorted(set(uow.session.scalars(kept)))]


def show_crew(uow: UnitOfWork, actor: Actor, project: str | None = None) -> CrewOut:
    return _crew(uow, roster.identify(uow, actor, project, Capability.CREW_READ).crew_id)


def show_specialist(
    uow: UnitOfWork, actor: Actor, project: str | None, prefix: str | None
) -> SpecialistOut:
    member = roster.identify(uow, actor, project, Capability.CREW_READ)
    return view(uow, roster.get_specialist(uow, member.crew_id, prefix or member.address))


def _crew(uow: UnitOfWork, crew_id: str) -> CrewOut:
    beneath: defaultdict[str | None, list[Specialist]] = defaultdict(list)
    for specialist in roster.everyone(uow, crew_id):
        beneath[specialist.parent].append(specialist)

    def branch(parent: str | None) -> list[Specialist]:
        return [each for child in beneath[parent] for each in (child, *branch(child.prefix))]

    return CrewOut(
        id=crew_id,
        projects=roster.projects_of(uow, crew_id),
        phase=roster.phase_of(uow, crew_id),
        channel=str(Channel(uow.home, crew_id).root),
        specialists=_views(uow, crew_id, branch(None)),
        unread=count_unread(uow, crew_id, PERSON),
        open_issues=uow.count(Issue, Issue.crew_id == crew_id, Issue.resolved_at.is_(None)),
    )


def view(uow: UnitOfWork, specialist: Specialist) -> SpecialistOut:
    return _views(uow, specialist.crew_id, [specialist])[0]


def _views(uow: UnitOfWork, crew_id: str, specialists: list[Specialist]) -> list[SpecialistOut]:
    counting = sa.select(Mail.recipient, sa.func.count()).group_by(Mail.recipient)
    counting = counting.where(Mail.crew_id == crew_id, Mail.state.in_(UNREAD))
    unread = dict(uow.session.execute(counting).all())
    given = sa.select(Assignment).join(Task).filter_by(stage=Stage.EXECUTING, deleted_at=None)
    assigned: defaultdict[str, list[str]] = defaultdict(list)
    for each in uow.session.scalars(given):
        assigned[each.specialist_id].append(each.task_id)
    return [_view(uow, s, unread.get(s.prefix, 0), assigned[s.id]) for s in specialists]


def _view(
    uow: UnitOfWork, specialist: Specialist, unread: int, assigned: list[str]
) -> SpecialistOut:
    run, crew_task = specialist.run, specialist.crew_task
    worktree = crew_task.worktree if crew_task else None
    stored = ("prefix", "crew_id", "parent", "project_id", "role", "color", "components", "state")
    waits = crew_task.landing["reason"] if crew_task and crew_task.landing else None
    return SpecialistOut(
        **{name: getattr(specialist, name) for name in stored},
        status=run.status if run else None,
        agent=run.agent if run else specialist.agent,
        has_turns=run is not None and adapter_of(uow.settings, run).has_turns,
        task_id=specialist.task_id,
        run_id=specialist.subjects()["run_id"],
        branch=worktree.branch if worktree else None,
        worktree=str(worktree.path(uow.home)) if worktree else None,
        wrapping_up=specialist.wrap_up_by is not None,
        dehydrating=specialist.parting is not None,
        note=specialist.note or waits or (run.detail if run else None),
        unread=unread,
        trespasses=specialist.trespasses if crew_task else [],
        assigned=assigned,
    )
