"""Other machines' questions. Each stays on its own machine, which takes the first answer only."""

import asyncio

from dalang.base.projects.api import get_project
from dalang.core.actors import Capability
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.http import LARGEST_PAGE
from dalang.fleet.machines.api import membership
from dalang.fleet.relay import client, presence
from dalang.fleet.relay.channel import Call
from dalang.fleet.relay.schemas import RemoteInbox, RemoteQuestion, SilentMachine
from dalang.runs.questions.api import QuestionOut

_PATIENCE_SECONDS = 5


async def gather(app: App, project: str | None = None) -> RemoteInbox:
    inbox = RemoteInbox(questions=[], unreachable=[])
    project_id = project and (await app.db.read(get_project, project)).id
    if (member := await app.db.read(membership)) is None:
        return inbox

    async def ask(machine: str, granted: list[str]) -> None:
        call = Call(method="GET", path="/questions", query={"limit": str(LARGEST_PAGE)})
        try:
            found = await client.fetch(app, machine, call, list[QuestionOut], _PATIENCE_SECONDS)
        except DalangError as error:
            inbox.unreachable.append(SilentMachine(machine=machine, problem=error.message))
            return
        wanted = (each for each in found[:LARGEST_PAGE] if project_id in (None, each.project_id))
        inbox.questions.extend(_mark(each, machine, granted) for each in wanted)

    others = {name: heard.report for name, heard in (await presence.of_others(app)).items()}
    await asyncio.gather(
        *(
            ask(name, said.grants[member.name])
            for name, said in others.items()
            if said.asking and member.name in said.grants
        )
    )
    inbox.questions.sort(key=lambda question: question.created_at.timestamp())
    return inbox


def _mark(question: QuestionOut, machine: str, granted: list[str]) -> RemoteQuestion:
    answerable = Capability.RUNS_WRITE in granted
    return RemoteQuestion(**question.model_dump(), machine=machine, answerable=answerable)
