"""The commands that the gateway answers itself, so that they work while the operator is stuck."""

from datetime import timedelta

from pydantic import ValidationError

from dalang.automation.summary.api import summarise
from dalang.connect.telegram import operators
from dalang.connect.telegram.models import Chat
from dalang.connect.telegram.settings import TelegramSettings
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import InvalidInput
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import describe
from dalang.runs.messages.api import fail_unfinished
from dalang.runs.runs.api import (
    Cause,
    ModelChoice,
    Process,
    Wanted,
    choose_adapter,
    default_agent,
    request_end,
    require_ready,
    until_ended,
)

_SETTINGS = {"/runtime": "agent", "/model": "model", "/effort": "effort"}
_MOST_LISTED = 10
_HELP = """\
Dalang's questions come here: tap a button, or reply to the message.
/status: what landed, and what needs you
/engine, /engine off, /engine restart: the operator
/runtime, /model, /effort: what it runs with, from its next launch
Anything else goes to the operator."""


def parse(text: str) -> tuple[str, str]:
    """In a group, a command may have the bot's name after it."""
    word, _, rest = " ".join(text.split()).partition(" ")
    return word.partition("@")[0].lower(), rest


async def answer(app: App, person: Actor, chat_id: int, text: str) -> str | None:
    """None for what is not one of ours. Each is safe to repeat."""
    command, argument = parse(text)
    if command in ("/start", "/help"):
        return _HELP
    if command == "/status":
        return await app.db.read(_status, person)
    if command in _SETTINGS:
        return await _choose(app, person, command, argument)
    if command != "/engine":
        return None
    match argument.lower():
        case "":
            return await app.db.read(_engine, chat_id)
        case "off":
            await _end(app, person, chat_id)
            return "The operator is off. Your next message starts it again."
        case "restart":
            await _end(app, person, chat_id)
            await require_ready(app, operators.chosen_adapter(app))
            await app.db.write(operators.start, chat_id, Cause.START)
            return "The operator is starting afresh, with its memory and summary."
    raise InvalidInput("Use /engine, /engine off or /engine restart.")


def _status(uow: UnitOfWork, person: Actor) -> str:
    summary = summarise(uow, person, None, timedelta(days=1))
    lines = [
        f"In the last 24 hours, {summary.headline}",
        f"{summary.working} working, {summary.backlog} in the backlog.",
        *(f"• {call.title[:100]} ({call.need})" for call in summary.needs_you[:_MOST_LISTED]),
    ]
    more = len(summary.needs_you) - _MOST_LISTED
    return "\n".join([*lines, *([f"… and {more} more"] if more > 0 else [])])


def _engine(uow: UnitOfWork, chat_id: int) -> str:
    def words(agent: str, model: str | None, effort: str | None) -> str:
        return f"{agent}, model {model or 'default'}, effort {effort or 'default'}"

    chat, chosen = uow.session.get(Chat, chat_id), uow.settings.of(TelegramSettings)
    agent = chosen.agent or default_agent(uow.settings)
    upcoming = f"Next launch: {words(agent, chosen.model, chosen.effort)}."
    if not (chat and (run := chat.run) and run.process is not Process.ENDED):
        return f"The operator is off.\n{upcoming}"
    return f"Run {run.id} is {run.status}: {words(run.agent, run.model, run.effort)}.\n{upcoming}"


async def _choose(app: App, person: Actor, command: str, value: str) -> str:
    key = _SETTINGS[command]
    if not value:
        present = getattr(app.settings.of(TelegramSettings), key) or "the default"
        return f"The {key} is {present}. Change it with {command} NAME, or {command} default."
    changes: dict[str, str | None] = {key: None if value.lower() == "default" else value}
    try:
        ModelChoice.model_validate(changes)
    except ValidationError as error:
        raise InvalidInput(describe(error.errors())) from None
    if key == "agent":
        adapter = choose_adapter(app.settings, changes[key])
        if adapter.name != operators.chosen_adapter(app).name:
            changes |= {"model": None, "effort": None}  # another CLI would not know them
    for name, chosen in changes.items():
        app.settings.store(TelegramSettings, name, chosen)
        await app.db.write(UnitOfWork.record, SettingChanged(key=f"telegram.{name}"), person)
    return f"The {key} is {value} from the next launch. /engine restart makes that now."


async def _end(app: App, person: Actor, chat_id: int) -> None:
    def stop(uow: UnitOfWork) -> str | None:
        if (chat := uow.session.get(Chat, chat_id)) is None or chat.run is None:
            return None
        chat.due_since = None
        fail_unfinished(uow, chat.run.id, "The operator was stopped.")
        request_end(uow, chat.run, Wanted.STOPPED, person)
        return chat.run.id

    if run_id := await app.db.write(stop):
        await until_ended(app, run_id)
