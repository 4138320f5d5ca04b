"""Ask an agent one thing, outside any run. It may read a folder, and can change nothing."""

import asyncio
import json
import os
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from dalang.agents.base import Adapter
from dalang.agents.hooks import Json
from dalang.agents.oneshot import Delegation, OneShotReply, OneShotRequest
from dalang.base.projects.api import Project
from dalang.base.sandbox import api as sandboxes
from dalang.base.sandbox.api import is_on
from dalang.core.app import App
from dalang.core.errors import DalangError, TooLarge
from dalang.core.events import Subjects
from dalang.core.home import write_private
from dalang.core.reconcile import Reconciler
from dalang.core.tables import new_id
from dalang.core.validation import describe
from dalang.runs.runs import agents, confinement, reach
from dalang.runs.runs.choices import ModelChoice
from dalang.runs.runs.events import OneShotFinished
from dalang.runs.runs.model_lists import settle_choice
from dalang.system import process, process_tree

LONGEST_PROMPT = 1_000_000
LONGEST_REPLY = 200_000
#: Beside its reply, a CLI may print all that its tools read.
LARGEST_OUTPUT = 32 * 1024 * 1024
_TAIL = 1000
_PREFIX = "one-shot-"
_MARK = "DALANG_ONE_SHOT_DIR"

M = TypeVar("M", bound=BaseModel)


class OneShotFailed(DalangError):
    status = 502
    code = "one_shot_failed"


class OneShotTimedOut(OneShotFailed):
    status = 504
    code = "one_shot_timed_out"


class InvalidReply(OneShotFailed):
    code = "invalid_reply"

    def __init__(self, message: str, reply: str) -> None:
        super().__init__(message)
        self.reply = reply


@dataclass(frozen=True, kw_only=True)
class OneShot:
    purpose: str  # one word, by which its cost is listed
    prompt: str
    timeout: float
    agent: str | None = None  # None or empty: the default agent
    model: str | None = None
    effort: str | None = None
    readable: Path | None = None  # the folder that it may read; None gives it no tools
    #: For a prompt from outside: it sees the files of `readable` and nothing else of the user's,
    #: in the sandbox even while that is off. Only where none works does it go without, and
    #: never in production mode.
    confined: bool = False
    delegation: Delegation | None = None
    subjects: Subjects = field(
        default_factory=lambda: Subjects(project_id=None, task_id=None, run_id=None)
    )


async def ask_for(app: App, shot: OneShot, shape: type[M]) -> M:
    """The reply, checked against `shape`. No CLI guarantees that it fits."""
    reply = await ask(app, shot, _strict(shape.model_json_schema()))
    try:
        # A model that cannot be held to a schema tends to wrap its JSON in words or a fence.
        return shape.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError as error:
        is_json = error.errors()[0]["type"] != "json_invalid"
        why = describe(error.errors()) if is_json else "It is not a JSON object."
        raise InvalidReply(f"The agent's reply cannot be used. {why}", reply) from None


async def ask(app: App, shot: OneShot, schema: Json | None = None) -> str:
    """The reply's text. Every failure is a `DalangError` that names its cause."""
    if len(shot.prompt) > LONGEST_PROMPT:
        raise TooLarge(f"The prompt is longer than {LONGEST_PROMPT:,} characters.")
    # A prompt from outside must not be run among a project's secrets.
    project_id = None if shot.confined else shot.subjects["project_id"]
    project = await app.db.read(lambda uow: project_id and uow.session.get(Project, project_id))
    adapter = agents.choose_adapter(app.settings, shot.agent, project or None)
    await agents.require_ready(app, adapter)
    choice = await settle_choice(app, adapter, ModelChoice(model=shot.model, effort=shot.effort))
    shot = replace(shot, model=choice.model, effort=choice.effort)
    folder = app.home.scratch / f"{_PREFIX}{new_id()}"
    async with app.lock(folder.name):
        folder.mkdir(mode=0o700)
        try:
            finished = await _run(app, adapter, shot, folder, schema)
        except process.ProgramTimedOut:
            await _record(app, shot, adapter, OneShotReply(error="timed out"))
            message = f"{adapter.name} gave no reply within {shot.timeout:g} s."
            raise OneShotTimedOut(message) from None
        finally:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
    if finished.is_cut:
        reply = OneShotReply(error=f"it printed more than {LARGEST_OUTPUT // 2**20} MiB")
    else:
        reply = adapter.read_one_shot(finished.text)
    await _record(app, shot, adapter, reply, finished.ok)
    if reply.error or not finished.ok:
        raise OneShotFailed(_failure(adapter, finished, reply))
    if len(reply.text) > LONGEST_REPLY:
        message = f"The agent's reply is longer than {LONGEST_REPLY:,} characters."
        raise InvalidReply(message, reply.text[:_TAIL])
    return reply.text


async def _run(
    app: App, adapter: Adapter, shot: OneShot, folder: Path, schema: Json | None
) -> process.Finished:
    prompt = shot.prompt
    if shot.readable:
        prompt += f"\n\nThe files are in {shot.readable}. You can read them, but not change them."
    needs_ours = shot.confined or adapter.is_confined_whole
    sandboxed = is_on(app.settings) or (needs_ours and not await sandboxes.problem(app))
    request = OneShotRequest(
        folder,
        shot.model,
        shot.effort,
        schema,
        shot.readable,
        shot.delegation,
        sandboxed,
        shot.confined,
        None if sandboxed else await reach.of_one_shot(app, adapter, shot.readable),
    )
    start = adapter.one_shot(request)
    write_private(prompt_file := folder / "prompt.md", prompt.encode(errors="replace"))
    env = {**adapter.env, **start.env, _MARK: str(folder), "DALANG_ONE_SHOT": shot.purpose}
    env["DALANG_PROMPT_FILE"] = str(prompt_file)
    if schema:
        write_private(folder / "schema.json", json.dumps(schema))
        env["DALANG_SCHEMA_FILE"] = str(folder / "schema.json")
    wrapper: list[str] = []
    if sandboxed:
        wrapper, env = confinement.of_one_shot(
            app, adapter, request, env, shot.subjects, is_bare=shot.confined
        )
    # A pipe would break on a program that ends without reading.
    with prompt_file.open("rb") as stdin:
        return await process.run(
            [*wrapper, *start.argv],
            timeout=shot.timeout,
            cwd=folder,
            env=env,
            stdin=stdin,
            largest=LARGEST_OUTPUT,
        )


async def _record(
    app: App, shot: OneShot, adapter: Adapter, reply: OneShotReply, exited_well: bool = True
) -> None:
    event = OneShotFinished(
        purpose=shot.purpose,
        agent=adapter.name,
        agent_kind=adapter.kind,
        model=reply.model or shot.model or None,
        ok=exited_well and not reply.error,
        input_tokens=reply.input_tokens,
        cache_read_tokens=reply.cache_read_tokens,
        cache_write_tokens=reply.cache_write_tokens,
        output_tokens=reply.output_tokens,
        cost_usd=reply.cost_usd,
        **shot.subjects,
    )
    await app.db.write(lambda uow: uow.record(event))


def _failure(adapter: Adapter, finished: process.Finished, reply: OneShotReply) -> str:
    """Never the command line, which may hold a secret of the user's."""
    reason = f": {reply.error[:_TAIL].rstrip('.')}" if reply.error else ""
    lines = [f"{adapter.name} exited with {finished.code}{reason}."]
    for name, stream in (("stdout", finished.stdout), ("stderr", finished.stderr)):
        if tail := stream[-_TAIL:].decode(errors="replace").strip():
            lines.append(f"{name}: {tail}")
    return "\n".join(lines)


def _strict(schema: Any) -> Any:
    """OpenAI's models take a schema only if it has no defaults and requires every field."""
    if isinstance(schema, list):
        return [_strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {key: _strict(value) for key, value in schema.items() if key != "default"}
    if schema.get("type") == "object":
        fields = {name: _strict(value) for name, value in schema.get("properties", {}).items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return strict


async def _clear_abandoned(app: App, name: str) -> None:
    """What a killed server left: nobody would read that reply, and it costs money."""
    async with app.lock(name):
        if (folder := app.home.scratch / name).exists():
            await process_tree.end_marked(_MARK, str(folder))
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


ABANDONED = Reconciler(
    "abandoned one-shots",
    lambda uow: (name for name in os.listdir(uow.home.scratch) if name.startswith(_PREFIX)),
    _clear_abandoned,
)
