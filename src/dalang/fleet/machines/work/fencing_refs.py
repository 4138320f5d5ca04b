"""A shared task's fencing ref: a chain of commits on origin, with its work and its machine.

Every push adds to the chain and none is forced, so a machine that has lost the task can
push nothing more. A landing adds to it in the same atomic push, and so happens once.
"""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dalang.base.projects.api import fetching
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.validation import BranchName
from dalang.fleet.machines.schemas import Commit, MachineName
from dalang.fleet.machines.work.parcels import Parcel
from dalang.system.git import fixed_identity
from dalang.work.landing.api import LandingSettings, origin
from dalang.work.tasks.api import PhaseState, Task


class Arrival(BaseModel):
    model_config = ConfigDict(defer_build=True)

    target: BranchName
    commit: Commit
    verified: bool


class FencingRef(BaseModel):
    model_config = ConfigDict(defer_build=True)

    machine: MachineName
    base_branch: BranchName
    base_commit: Commit
    #: Its files, committed or not, and its checkpoint. Its parent is `head`.
    snapshot: Commit | None = None
    head: Commit | None = None
    #: Changes with the files that no snapshot holds.
    files: str | None = Field(None, max_length=100)
    reported: dict[Annotated[str, Field(max_length=100)], PhaseState] = Field({}, max_length=50)
    done: bool = False
    #: Someone has asked for it to land.
    lands: bool = False
    landed: Arrival | None = None


@dataclass(frozen=True)
class Link:
    """One commit of the chain."""

    commit: str
    fencing_ref: FencingRef


def lock_of(app: App, task_id: str) -> asyncio.Lock:
    return app.lock("fencing ref", task_id)


def ref_of(task_id: str) -> str:
    return f"refs/dalang/batons/{task_id}"


def _seconds(app: App) -> float:
    return app.settings.of(LandingSettings).remote_timeout


async def fetch(app: App, task: Task) -> Link | None:
    git, ref = task.project.git, ref_of(task.id)
    if not await fetching.fetch(task.project, f"+{ref}:{ref}", _seconds(app)):
        return None
    commit, _, text = (await git.text("log", "-1", "--format=%H%n%b", ref, "--")).partition("\n")
    try:
        return Link(commit, FencingRef.model_validate_json(text))
    except ValidationError:
        raise Conflict(f"{ref} on origin is not a fencing ref that this Dalang can read.") from None


async def make(
    task: Task, fencing_ref: FencingRef, after: str | None, parcel: Parcel | None = None
) -> Link:
    git = task.project.git
    parents = dict.fromkeys(filter(None, (after, *(parcel.public if parcel else ()))))
    made = await git.run(
        *("commit-tree", "--no-gpg-sign", *(word for each in parents for word in ("-p", each))),
        parcel.tree if parcel else await git.text("mktree", stdin=b""),
        stdin=f"Fencing ref of task {task.id}\n\n{fencing_ref.model_dump_json()}\n".encode(),
        env=fixed_identity(),
    )
    return Link(made.text, fencing_ref)


def refspec(task: Task, link: Link) -> str:
    return f"{link.commit}:{ref_of(task.id)}"


async def push(
    app: App, task: Task, fencing_ref: FencingRef, after: str | None, parcel: Parcel | None = None
) -> Link:
    """Returns origin's newest link, which is another's if `after` was not the last."""
    link = await make(task, fencing_ref, after, parcel)
    complaint = await origin.push_aside(task.project, link.commit, ref_of(task.id), _seconds(app))
    if complaint is None:
        # So that git here never collects what the next link will name as its parent.
        await task.project.git.run("update-ref", ref_of(task.id), link.commit)
        if parcel:
            parcel.sent.save(app.home, task, link.commit)
        return link
    if (newest := await fetch(app, task)) and newest.commit != after:
        return newest
    raise Conflict(f"origin refused {ref_of(task.id)}. {complaint}")
