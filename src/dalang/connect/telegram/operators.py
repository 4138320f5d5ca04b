"""A chat's operator: an ordinary run, which gets the chat's words as its messages."""

from contextlib import suppress

import sqlalchemy as sa

from dalang.agents.base import Adapter
from dalang.base.accounts.api import authenticate
from dalang.base.projects.api import Project, get_project
from dalang.connect.telegram import outbox
from dalang.connect.telegram.models import Chat
from dalang.connect.telegram.settings import TelegramSettings
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, Unauthenticated
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import send_message
from dalang.runs.questions.api import lifecycle
from dalang.runs.runs.api import (
    Cause,
    LaunchPlan,
    LaunchRequested,
    Outcome,
    Process,
    RunEnded,
    RunEvent,
    RunKind,
    choose_adapter,
    create_run,
    get_run,
    relaunch,
    with_defaults,
)
from dalang.work.subagents.api import roster


def chat_of(uow: UnitOfWork, run_id: str) -> Chat | None:
    return uow.session.scalar(sa.select(Chat).filter_by(run_id=run_id))


def chosen_adapter(app: App) -> Adapter:
    return choose_adapter(app.settings, app.settings.of(TelegramSettings).agent)


def check_agent_token(uow: UnitOfWork, token: str) -> None:
    """A login's would make the operator an admin, who is asked for no confirmation."""
    with suppress(Unauthenticated):
        if (holder := authenticate(uow, token)) and holder.kind == "token":
            return
    raise InvalidInput(
        "The operator's agent token must be a valid one with capabilities, and no login's. Make "
        "one: dalang token add telegram --can tasks:read --can runs:read"
    )


def tell(uow: UnitOfWork, person: Actor, chat_id: int, text: str) -> None:
    """Starts the operator if it is not running."""
    chat = start(uow, chat_id, Cause.MESSAGE)
    send_message(uow, person, str(chat.run_id), f"[Telegram] {text}")
    chat.due_since = uow.now


def start(uow: UnitOfWork, chat_id: int, cause: Cause) -> Chat:
    settings = uow.settings.of(TelegramSettings)
    if not settings.agent_token:
        raise Conflict(
            "No operator is set up: give it an agent token under Settings > Integrations. "
            "Questions and /status work without one."
        )
    check_agent_token(uow, settings.agent_token)
    chat = uow.session.get(Chat, chat_id) or uow.add(Chat(id=chat_id))
    if chat.run and chat.run.process is not Process.ENDED:
        return chat
    project = _project(uow, settings.project)
    if chat.run and chat.run.project_id == project.id:
        relaunch(uow, SYSTEM, chat.run, cause)
    else:
        adapter = choose_adapter(uow.settings, settings.agent)
        title = f"Telegram operator for {chat_id}"
        chat.run = create_run(uow, SYSTEM, RunKind.OPERATOR, title, project, adapter)
        uow.session.flush()
    return chat


def _project(uow: UnitOfWork, chosen: str) -> Project:
    if chosen:
        return get_project(uow, chosen)
    query = sa.select(Project).filter_by(removed_at=None).order_by(Project.created_at)
    if project := uow.session.scalar(query.limit(1)):
        return project
    raise Conflict("Dalang has no project yet. Add one with `dalang project add PATH`.")


def apply_settings(uow: UnitOfWork, requested: LaunchRequested) -> None:
    """Whoever asked for the launch, it has the agent and model that are chosen now."""
    run, settings = get_run(uow, requested.run_id), uow.settings.of(TelegramSettings)
    if run.kind is not RunKind.OPERATOR:
        return
    name = choose_adapter(uow.settings, settings.agent).name
    if name != run.agent:
        run.agent, run.launch.agent, run.conversation_id = name, name, None
    choice = with_defaults(uow.settings, name, settings.choice)
    run.model, run.effort = choice.model, choice.effort


async def brief(app: App, launch: LaunchPlan) -> None:
    if launch.run.kind is not RunKind.OPERATOR:
        return

    def render(uow: UnitOfWork) -> str:
        chat, manner = chat_of(uow, launch.run.id), ""
        if name := uow.settings.of(TelegramSettings).personality:
            if (subagent := roster.of_project(uow, launch.run.project_id).get(name)) is None:
                raise Conflict(f"telegram.personality names no subagent: {name[:100]!r}.")
            manner = subagent.prompt
        memory, summary = (chat.memory, chat.summary) if chat else ("", "")
        return launch.prompts.render(
            "telegram/operator", manner=manner, memory=memory, summary=summary
        )

    told = launch.instructions if launch.adapter.takes_instructions else launch.prompt
    told.append(await app.db.read(render))
    await app.db.read(check_agent_token, token := app.settings.of(TelegramSettings).agent_token)
    launch.variables["DALANG_AGENT_TOKEN"] = token
    launch.free_programs.append("dalang")


def tell_of_silence(uow: UnitOfWork, event: RunEvent) -> None:
    """Never in the run's own words or its screen's, which may hold reasoning or secrets."""
    chat = None if event.task_id else chat_of(uow, event.run_id)
    if chat is None or chat.due_since is None:
        return
    what = "ended its turn without a reply"
    if isinstance(event, RunEnded):
        if event.outcome in (Outcome.INTERRUPTED, Outcome.PARKED):
            return  # its messages wait for it
        what = "failed" if event.outcome is Outcome.FAILED else "has stopped"
    elif lifecycle.of_run(uow, event.run_id, lifecycle.IS_OPEN):
        return
    chat.due_since = None
    outbox.say(uow, chat.id, f"The operator {what}. Write again, or look at run {event.run_id}.")
