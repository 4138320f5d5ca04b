"""Showing the living documents, and what a change would mean for the architecture."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.crew import roster
from dalang.crew.blueprint import c4, documents
from dalang.crew.blueprint.proposal import NoProposal, read_proposal
from dalang.crew.blueprint.schemas import Blueprint, Element, Impact, Proposed
from dalang.crew.models import Specialist
from dalang.crew.ownership import store, trespass
from dalang.crew.roster import Member
from dalang.system.git import printable
from dalang.system.git_files import inside_path
from dalang.work.snapshots.api import Reason, capture

_MOST_PATHS = 100


async def show_blueprint(app: App, actor: Actor, project: str | None = None) -> Blueprint:
    crew_id = (await app.db.read(roster.identify, actor, project, Capability.CREW_READ)).crew_id
    spec, architecture = [await _text(app, crew_id, name) for name in ("spec", "architecture")]
    proposed: list[Proposed] = []
    problem = None
    try:
        proposed = await read_proposal(app, crew_id)
    except Unavailable:
        raise
    except DalangError as error:
        problem = None if isinstance(error, NoProposal) else error.message
    crew = await app.db.read(roster.everyone, crew_id)
    colors = roster.colors_for([each.prefix for each in proposed], crew)
    colors |= {e.prefix: e.color for e in proposed if e.color and e.prefix not in _prefixes(crew)}
    elements = _elements(c4.read_model(architecture or ""), [*proposed, *crew])
    styles = {each.id: colors[each.owner] for each in elements if each.owner}
    return Blueprint(
        phase=await app.db.read(roster.phase_of, crew_id),
        paths=documents.PATHS,
        spec=spec,
        architecture=architecture and c4.coloured(architecture, styles),
        elements=elements,
        proposal=[each.model_copy(update={"color": colors[each.prefix]}) for each in proposed],
        problem=problem,
    )


def _prefixes(crew: list[Specialist]) -> set[str]:
    return {each.prefix for each in crew}


async def _text(app: App, crew_id: str, name: str) -> str | None:
    file = await documents.read(app, crew_id, name)
    return (file.text or file.notice) if file else None


def _elements(model: c4.Model, crew: Iterable[Specialist | Proposed]) -> list[Element]:
    """One that nobody lists belongs to the specialist of its name, if there is one."""
    crew = list(crew)
    owners = {each.prefix.removesuffix("-"): each.prefix for each in crew}
    owners |= {component: each.prefix for each in crew for component in each.components}
    return [Element(id=id, label=label, owner=owners.get(id)) for id, label in model.labels.items()]


async def assess_impact(app: App, actor: Actor, project: str | None, typed: list[str]) -> Impact:
    member = await app.db.read(roster.identify, actor, project, Capability.CREW_READ)
    tip = await store.refresh(app, member.project)
    paths = list(map(inside_path, typed)) or await _own_changes(app, member, tip.commit)
    owners = await app.db.read(store.current, member.project.id)
    by_owner: defaultdict[str, list[str]] = defaultdict(list)
    for path, whose in zip(
        paths, await asyncio.to_thread(list, map(owners.of, paths)), strict=True
    ):
        for prefix in whose or [""]:
            by_owner[prefix].append(printable(path))
    unowned = by_owner.pop("", [])
    model = c4.read_model(await _text(app, member.crew_id, "architecture") or "")
    elements = _elements(model, await app.db.read(roster.everyone, member.crew_id))
    touched = [each for each in elements if each.owner in by_owner]
    users = model.dependents({each.id for each in touched})
    return Impact(
        owners={prefix: own[:_MOST_PATHS] for prefix, own in by_owner.items()},
        unowned=unowned[:_MOST_PATHS],
        components=touched,
        dependents=[each for each in elements if each.id in users],
    )


async def _own_changes(app: App, member: Member, tip: str) -> list[str]:
    specialist = member.specialist
    if not (specialist and specialist.crew_task and (worktree := specialist.crew_task.worktree)):
        return []
    await capture.take_in_background(app, worktree.id, Reason.CHANGE)
    snapshot = await app.db.read(trespass.newest_snapshot, specialist)
    return await trespass.changed_by(app, worktree, snapshot, tip) if snapshot else []
