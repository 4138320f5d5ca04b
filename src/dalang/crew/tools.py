"""The crew's verbs, as MCP tools of a specialist's run."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.validation import Input
from dalang.crew import claims, context, crew_tasks, issues, roster, views, wrap_ups
from dalang.crew.blueprint.schemas import ImpactQuery
from dalang.crew.blueprint.views import assess_impact
from dalang.crew.mail import service as mail
from dalang.crew.mail.delivery import in_words
from dalang.crew.mail.schemas import Letter, NewMail
from dalang.crew.models import PERSON, State
from dalang.crew.names import Prefix
from dalang.crew.ownership import service as ownership
from dalang.crew.ownership import store
from dalang.crew.ownership.schemas import NewApproval
from dalang.crew.schemas import (
    ClaimOut,
    ClaimRef,
    Color,
    IssueReport,
    Line,
    NewClaim,
    NewIssue,
    NewSpecialist,
    Recruit,
    SpecialistChange,
    Words,
    WrapUp,
)
from dalang.runs.runs.api import RunKind, RunTool

Call = TypeVar("Call", bound=Callable[[App, Actor, Any, str], Awaitable[str]])
TOOLS: list[RunTool] = []


def _verb(arguments: type[BaseModel]) -> Callable[[Call], Call]:
    """The function's name and docstring are the tool's."""

    def register(call: Call) -> Call:
        name, description = call.__name__, " ".join((call.__doc__ or "").split())
        TOOLS.append(
            RunTool(name, description, arguments, call, lambda _, r: r.kind is RunKind.SPECIALIST)
        )
        return call

    return register


class Nothing(Input):
    pass


class Someone(Input):
    prefix: Prefix


class Whom(Input):
    prefix: Prefix | None = Field(None, description="One beneath you. Default: yourself.")


class WhomToWrapUp(Whom, WrapUp):
    pass


class Colouring(Input):
    prefix: Prefix | None = Field(None, description="Default: yourself.")
    color: Color | None = Field(None, description="A new one, such as #1f6f8b.")


class Answer(Input):
    id: Line
    text: Words = Field("", description="Mailed to its reporter.")


@_verb(Letter)
async def send_message(app: App, actor: Actor, letter: Letter, delivery: str) -> str:
    """Mail a crewmate, or the user. Replies come to you by themselves: do not wait or poll."""
    sent = await app.db.write(mail.send_mail, actor, None, NewMail(**dict(letter), key=delivery))
    told = f"Sent as mail {sent.id} ({sent.mode})."
    if sent.recipient == PERSON:
        return told
    to = await app.db.read(views.show_specialist, actor, None, sent.recipient)
    return told if to.state is State.LIVE else f"{told} {to.prefix} is {to.state}. {to.note or ''}"


@_verb(Nothing)
async def check_inbox(app: App, actor: Actor, _: Nothing, delivery: str) -> str:
    """Fetch your unread mail. Mail of low priority reaches you only this way."""
    letters = await app.db.write(mail.check_inbox, actor, None, delivery)
    left = (await app.db.read(views.show_specialist, actor, None, None)).unread
    more = [f"{left} more are unread."] if left else []
    return "\n\n".join([*map(in_words, letters), *more]) or "You have no unread mail."


@_verb(Recruit)
async def spawn_agent(app: App, actor: Actor, recruit: Recruit, delivery: str) -> str:
    """Create a specialist beneath you, to take over a part of your domain."""
    new = await crew_tasks.spawn(app, actor, None, NewSpecialist(**dict(recruit), key=delivery))
    return (
        f"{new.prefix} starts as soon as there is room. Let it change your files with "
        "approve_change, and ask overview- to put it in the ownership file."
    )


@_verb(Whom)
async def dehydrate_agent(app: App, actor: Actor, whom: Whom, _: str) -> str:
    """Park a specialist: it writes its context document, and its process ends."""
    parked = await app.db.write(crew_tasks.dehydrate, actor, None, whom.prefix)
    if parked.state is not State.LIVE:
        return f"{parked.prefix} is {parked.state}."
    return f"{parked.prefix} is asked for its context document, and is parked when its turn ends."


@_verb(Someone)
async def rehydrate_agent(app: App, actor: Actor, whom: Someone, _: str) -> str:
    """Start a parked specialist beneath you from its context document. Mail does that too."""
    woken = await crew_tasks.rehydrate(app, actor, None, whom.prefix)
    return f"{woken.prefix} is {woken.state}. {woken.note or 'It starts if there is room.'}"


@_verb(WhomToWrapUp)
async def wrap_up(app: App, actor: Actor, how: WhomToWrapUp, _: str) -> str:
    """Have a finished branch tested and merged. The specialist then exits until it has mail."""
    wrapped = await app.db.write(wrap_ups.wrap_up, actor, None, how.prefix, how)
    if wrapped.run_id == actor.id:
        return context.request_for("It lands when this turn ends; if refused, you get mail.")
    return f"{wrapped.prefix} is {'wrapping up' if wrapped.wrapping_up else wrapped.state}."


def _standing(found: ClaimOut) -> str:
    if found.granted:
        return f"You hold {found.name} until {found.expires_at:%T} UTC. A heartbeat renews that."
    return (
        f"{found.holder} holds {found.name}, so do not use it. In line: "
        f"{', '.join(found.waiting)}. You get mail when it is yours."
    )


@_verb(NewClaim)
async def claim(app: App, actor: Actor, new: NewClaim, _: str) -> str:
    """Take a lease on a shared environment before you use it, or a place in its line."""
    return _standing(await app.db.write(claims.claim, actor, None, new))


@_verb(ClaimRef)
async def heartbeat(app: App, actor: Actor, held: ClaimRef, _: str) -> str:
    """Renew your lease. Without this it expires."""
    return _standing(await app.db.write(claims.heartbeat, actor, None, held.name))


@_verb(ClaimRef)
async def release(app: App, actor: Actor, held: ClaimRef, _: str) -> str:
    """Give up a lease, or your place in its line."""
    await app.db.write(claims.release, actor, None, held.name, False)
    return f"You have no claim on {held.name} now."


@_verb(IssueReport)
async def report_issue(app: App, actor: Actor, report: IssueReport, delivery: str) -> str:
    """File a blocker. The user and your parent are told."""
    issue = await app.db.write(issues.report, actor, None, NewIssue(**dict(report), key=delivery))
    return f"Filed as issue {issue.id}. Go on with what it does not block."


@_verb(Answer)
async def resolve_issue(app: App, actor: Actor, answer: Answer, _: str) -> str:
    """Close an issue of your own, or of a specialist beneath you."""
    issue = await app.db.write(issues.resolve, actor, None, answer.id, answer.text)
    return f"Issue {issue.id} is resolved."


@_verb(NewApproval)
async def approve_change(app: App, actor: Actor, new: NewApproval, _: str) -> str:
    """Let another specialist change files of yours, until its branch lands."""
    await ownership.approve(app, actor, None, new)
    return f"{new.prefix} may now change those of these paths that are yours. Tell it by mail."


@_verb(ImpactQuery)
async def architecture_impact(app: App, actor: Actor, query: ImpactQuery, _: str) -> str:
    """Whose files and components a change touches, and which other components depend on them."""
    return (await assess_impact(app, actor, None, query.paths)).model_dump_json()


@_verb(Colouring)
async def agent_color(app: App, actor: Actor, asked: Colouring, _: str) -> str:
    """A specialist's colour in diagrams. You can change your own, or one beneath you."""
    if asked.color:
        change = SpecialistChange(color=asked.color)
        await app.db.write(roster.change_specialist, actor, None, asked.prefix, change)
    return (await app.db.read(views.show_specialist, actor, None, asked.prefix)).color


@_verb(Nothing)
async def list_fleet(app: App, actor: Actor, _: Nothing, __: str) -> str:
    """The crew: each specialist's role, state and files."""
    crew = await app.db.read(views.show_crew, actor, None)
    globs = {each: (await app.db.read(store.current, each)).globs for each in crew.projects}
    shown = {"prefix", "parent", "project_id", "role", "state", "status", "branch", "note"}
    return "\n".join(
        json.dumps(
            each.model_dump(mode="json", include=shown, exclude_none=True)
            | {"owns": globs[each.project_id].get(each.prefix, [])[:20]},
            ensure_ascii=False,
        )
        for each in crew.specialists
    )
