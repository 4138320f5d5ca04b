"""Reading `proposed-agents.yaml`, and checking it against the crew as it is."""

import asyncio
from graphlib import CycleError, TopologicalSorter

from dalang.base.projects.api import get_project
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.blueprint import documents
from dalang.crew.blueprint.schemas import ProposalFile, Proposed
from dalang.crew.models import OVERVIEW
from dalang.crew.roster import CREW, Member
from dalang.crew.yaml_files import read_yaml
from dalang.runs.runs.api import choose_adapter

_PATH = documents.PATHS["proposal"]


class NoProposal(Conflict):
    code = "no_proposal"


async def read_proposal(app: App, crew_id: str) -> list[Proposed]:
    """Each comes after its parent, and names its project by id."""
    if (file := await documents.read(app, crew_id, "proposal")) is None:
        raise NoProposal(f"{OVERVIEW} has not written {_PATH} yet.")
    proposed = (await asyncio.to_thread(read_yaml, file, ProposalFile)).agents
    return await app.db.read(_checked, crew_id, proposed)


def _checked(uow: UnitOfWork, crew_id: str, proposed: list[Proposed]) -> list[Proposed]:
    member = Member(CREW, get_project(uow, crew_id), crew_id, None)
    known = {each.prefix: each.project_id for each in roster.everyone(uow, crew_id)}
    entries: dict[str, Proposed] = {}
    for entry in proposed:
        if entry.prefix in entries:
            raise InvalidInput(f"{_PATH} lists {entry.prefix} twice.")
        if entry.agent:
            choose_adapter(uow.settings, entry.agent)
        project = known.get(entry.prefix) or roster.project_in(uow, member, entry.project).id
        entries[entry.prefix] = entry.model_copy(update={"project": project})
    parents = {prefix: [entry.parent] if entry.parent else [] for prefix, entry in entries.items()}
    if missing := {p for above in parents.values() for p in above} - {*entries, *known, OVERVIEW}:
        raise InvalidInput(f"{_PATH} names {min(missing)} as a parent, but does not list it.")
    try:
        order = TopologicalSorter(parents).static_order()
        return [entries[prefix] for prefix in order if prefix in entries]
    except CycleError as error:
        raise InvalidInput(
            f"{_PATH} has a circle of parents: {' → '.join(error.args[1])}."
        ) from None
