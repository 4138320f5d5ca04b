"""Who is in a crew, who is calling, and whom they may command."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from dalang.base.projects.api import Project, ProjectRenamed, get_project
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew.events import CrewChanged, SpecialistChanged
from dalang.crew.models import OVERVIEW, PERSON, Asker, Membership, Phase, Specialist
from dalang.crew.names import is_reserved
from dalang.crew.schemas import SpecialistChange
from dalang.runs.runs.api import Run, RunKind

CREW = Actor("system", "crew", "crew", is_admin=True)
MOST_SPECIALISTS, DEEPEST = 200, 6
#: Each is dark enough for white text.
_COLORS = (
    *("#8a5a12", "#1f6f8b", "#a23b52", "#3d7a3d", "#6b4fa3", "#b0481c"),
    *("#19766d", "#3f5fb5", "#93398f", "#66701a", "#7a5545", "#52677a"),
)
_OVERVIEWS_ROLE = "The architect and coordinator."


@dataclass(frozen=True)
class Member:
    """The caller, as its credential shows it: a specialist, or else a person."""

    actor: Actor
    project: Project
    crew_id: str
    specialist: Specialist | None

    @property
    def address(self) -> str:
        return self.specialist.prefix if self.specialist else PERSON

    @property
    def asker(self) -> Asker:
        return Asker.AGENT if self.specialist else Asker.PERSON


def identify(uow: UnitOfWork, actor: Actor, project: str | None, *needs: Capability) -> Member:
    """A specialist needs no capability, and reaches its own crew whatever project it names."""
    if actor.kind == "run":
        specialist = of_run(uow, uow.session.get(Run, actor.id))
        if specialist is None:
            raise Forbidden("This run is not one of a crew's specialists.")
        return Member(actor, specialist.project, specialist.crew_id, specialist)
    actor.require(*needs)
    if project is None:
        raise InvalidInput("Name the crew's project.")
    found = get_project(uow, project)
    return Member(actor, found, crew_of(uow, found.id), None)


def crew_of(uow: UnitOfWork, project_id: str) -> str:
    membership = uow.session.get(Membership, project_id)
    return membership.crew_id if membership else project_id


def has_crew(uow: UnitOfWork, project_id: str) -> bool:
    return uow.session.get(Membership, project_id) is not None


def projects_of(uow: UnitOfWork, crew_id: str) -> list[str]:
    others = sa.select(Membership.project_id).filter_by(crew_id=crew_id)
    return [crew_id, *sorted(set(uow.session.scalars(others)) - {crew_id})]


def project_in(uow: UnitOfWork, member: Member, typed: str | None) -> Project:
    project = get_project(uow, typed) if typed else member.project
    if project.id not in (known := projects_of(uow, member.crew_id)):
        raise InvalidInput(
            f"The crew works in {', '.join(known)}, not in {project.id}. To add it: dalang crew "
            f"join {project.id} --project {member.crew_id}"
        )
    return project


def phase_of(uow: UnitOfWork, crew_id: str) -> Phase:
    membership = uow.session.get(Membership, crew_id)
    return membership.phase if membership else Phase.WORKING


def of_run(uow: UnitOfWork, run: Run | None) -> Specialist | None:
    is_ours = run is not None and run.kind is RunKind.SPECIALIST
    return of_task(uow, run.task_id) if run and is_ours else None


def of_task(uow: UnitOfWork, task_id: str | None) -> Specialist | None:
    return uow.session.scalar(sa.select(Specialist).filter_by(task_id=task_id)) if task_id else None


def everyone(uow: UnitOfWork, crew_id: str) -> list[Specialist]:
    query = sa.select(Specialist).filter_by(crew_id=crew_id).order_by(Specialist.prefix)
    return list(uow.session.scalars(query))


def look_up(uow: UnitOfWork, crew_id: str, prefix: str) -> Specialist | None:
    return uow.session.scalar(sa.select(Specialist).filter_by(crew_id=crew_id, prefix=prefix))


def get_specialist(uow: UnitOfWork, crew_id: str, prefix: str) -> Specialist:
    if found := look_up(uow, crew_id, prefix):
        return found
    known = ", ".join(each.prefix for each in everyone(uow, crew_id)[:50])
    remedy = f"It has: {known}." if known else "Begin one with `dalang crew init`."
    raise NotFound(f"The crew has no {prefix}. {remedy}", code="specialist_not_found")


def lineage(uow: UnitOfWork, specialist: Specialist) -> list[str]:
    """Itself, then its ancestors up to `overview-`."""
    if specialist.parent is None:
        return [specialist.prefix]
    parent = get_specialist(uow, specialist.crew_id, specialist.parent)
    return [specialist.prefix, *lineage(uow, parent)]


def commanded(uow: UnitOfWork, member: Member, prefix: str | None) -> Specialist:
    """A specialist commands itself and those beneath it. With no prefix, it means itself."""
    specialist = get_specialist(uow, member.crew_id, prefix or member.address)
    if member.specialist and member.address not in lineage(uow, specialist):
        raise Forbidden(
            f"{specialist.prefix} is not beneath {member.address}. Mail it, or {OVERVIEW}."
        )
    return specialist


def found_crew(uow: UnitOfWork, member: Member) -> Specialist:
    """Every crew has an `overview-`, if only an unspawned one. Returns it."""
    if overview := look_up(uow, member.crew_id, OVERVIEW):
        return overview
    uow.add(Membership(project_id=member.crew_id, crew_id=member.crew_id))
    uow.record(CrewChanged(crew_id=member.crew_id, project_id=member.crew_id), member.actor)
    overview = enlist(uow, member, OVERVIEW, None, member.project)
    overview.role = _OVERVIEWS_ROLE
    return overview


def enlist(
    uow: UnitOfWork, member: Member, prefix: str, parent: Specialist | None, project: Project
) -> Specialist:
    if is_reserved(prefix):
        raise InvalidInput(f"Mail would mistake {prefix} for someone else. Choose another prefix.")
    crew = everyone(uow, member.crew_id)
    if len(crew) >= MOST_SPECIALISTS:
        raise Conflict(f"A crew can have {MOST_SPECIALISTS} specialists. Dismiss one first.")
    if parent and len(lineage(uow, parent)) >= DEEPEST:
        raise Conflict(
            f"A crew is {DEEPEST} levels deep at most, so {parent.prefix} can have none."
        )
    specialist = Specialist(
        crew_id=member.crew_id,
        prefix=prefix,
        parent=parent.prefix if parent else None,
        project=project,
        role="",
        color=colors_for([prefix], crew)[prefix],
        created_at=uow.now,
    )
    announce(uow, uow.add(specialist), member.actor)
    return specialist


def colors_for(newcomers: list[str], crew: list[Specialist]) -> dict[str, str]:
    """By prefix. Each newcomer gets the colour that is least in use."""
    colors = {each.prefix: each.color for each in crew}
    for prefix in newcomers:
        colors.setdefault(prefix, min(_COLORS, key=Counter(colors.values()).__getitem__))
    return colors


def change_specialist(
    uow: UnitOfWork, actor: Actor, project: str | None, prefix: str | None, change: SpecialistChange
) -> Specialist:
    member = identify(uow, actor, project, Capability.CREW_WRITE, Capability.RUNS_SPAWN)
    specialist = commanded(uow, member, prefix)
    specialist.role = specialist.role if change.role is None else change.role
    specialist.color = change.color or specialist.color
    announce(uow, specialist, actor)
    return specialist


def join(uow: UnitOfWork, actor: Actor, project: str | None, other: str) -> None:
    member, joining = identify(uow, actor, project), get_project(uow, other)
    found_crew(uow, member)
    if (membership := uow.session.get(Membership, joining.id)) is None:
        uow.add(Membership(project_id=joining.id, crew_id=member.crew_id))
        uow.record(CrewChanged(crew_id=member.crew_id, project_id=joining.id), actor)
    elif membership.crew_id != member.crew_id:
        raise Conflict(f"{joining.id} already belongs to the crew of {membership.crew_id}.")


def announce(uow: UnitOfWork, specialist: Specialist, by: Actor = SYSTEM) -> None:
    changed = SpecialistChanged(
        crew_id=specialist.crew_id,
        specialist_id=specialist.id,
        prefix=specialist.prefix,
        **specialist.subjects(),
    )
    uow.record(changed, by)


def set_note(uow: UnitOfWork, specialist: Specialist, note: str | None) -> None:
    if specialist.note != note:
        specialist.note = note
        announce(uow, specialist)


def refuse_rename(uow: UnitOfWork, renamed: ProjectRenamed) -> None:
    if uow.session.get(Membership, renamed.project_id):
        raise Conflict(f"Its crew knows it as {renamed.before}. Change only its --name.")
