"""The hub's word on who has a task. Each change is made against the revision before it."""

import secrets
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dalang.core.app import App
from dalang.core.home import Home
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.vault import seal, unseal
from dalang.fleet.machines.events import ClaimChanged
from dalang.fleet.machines.models import Claim, membership
from dalang.fleet.machines.schemas import MachineName
from dalang.fleet.machines.subjects import CLAIM, STORE
from dalang.fleet.machines.wire import Entry
from dalang.fleet.machines.work.holders import give_up, is_leased
from dalang.work.scheduler.api import HoldLifted
from dalang.work.tasks.api import Task

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection


class Terms(BaseModel):
    model_config = ConfigDict(defer_build=True, from_attributes=True)

    machine: MachineName | None
    active: bool = False
    moving_to: MachineName | None = None


class _Said(Terms):
    key: str | None = Field(None, max_length=100)


def key_of(home: Home, claim: Claim | None) -> str | None:
    return unseal(home, claim.sealed_key) if claim and claim.sealed_key else None


def take_in(uow: UnitOfWork, entry: Entry) -> None:
    task_id, member = entry.key.removeprefix(f"{CLAIM}."), membership(uow)
    claim = uow.session.get(Claim, task_id)
    if member is None or (claim and claim.revision >= entry.revision):
        return
    claim = claim or Claim(task_id=task_id, machine=None, active=False)
    before, was_moving = claim.machine, claim.moving_to is not None
    try:
        terms = _Said.model_validate_json(entry.value)
    except ValidationError:  # only its revision counts
        terms = _Said.model_validate(claim)
    if terms.key:
        claim.sealed_key = seal(uow.home, terms.key)
    claim.machine, claim.active, claim.moving_to = terms.machine, terms.active, terms.moving_to
    claim.revision, claim.changed_at = entry.revision, uow.now
    uow.add(claim)
    if (task := uow.session.get(Task, task_id)) is None:
        return
    if claim.machine not in (None, member.name) and is_leased(uow, task_id):
        give_up(uow, task, claim.machine or "", on_purpose=was_moving)
    task.machine = claim.machine if claim.machine != member.name else None
    uow.record(ClaimChanged(machine=claim.machine, **task.subjects()))
    if before and claim.machine is None:
        uow.record(HoldLifted(project_id=task.project_id))


async def change(
    app: App, live: "Connection", task_id: str, known: Claim | None, terms: Terms
) -> bool:
    """False if another machine's change came first. Either way, the copy here is brought up."""
    said = _Said(**terms.model_dump(), key=key_of(app.home, known) or secrets.token_urlsafe(32))
    key, value = f"{CLAIM}.{task_id}", said.model_dump_json().encode()
    revision = await live.put(STORE, key, value, after=known.revision if known else 0)
    entry = Entry(key, revision, value) if revision else await live.get(STORE, key)

    def note(uow: UnitOfWork) -> None:
        if known and known.revision > (entry.revision if entry else 0):  # the hub has lost it
            uow.session.get_one(Claim, task_id).revision = 0
        if entry:
            take_in(uow, entry)

    await app.db.write(note)
    return revision is not None
