"""Hardening that cannot lock anyone out.

The host starts a timer that will undo the change. Only a new login, made after the change, can
call it off. The old connection stays open meanwhile, to undo it sooner.
"""

import asyncio
import base64
import shlex
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.fleet.hosts import audits, remote, service
from dalang.fleet.hosts.events import HardeningChanged
from dalang.fleet.hosts.hardening_plan import Plan, make_plan
from dalang.fleet.hosts.models import Hardening, HardeningState
from dalang.fleet.hosts.schemas import (
    HardeningChoice,
    HardeningOut,
    HardeningPreview,
    NewHardening,
)
from dalang.fleet.hosts.settings import HostSettings
from dalang.system import ssh

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

_FOLDER = "/var/lib/dalang-hardening"
_LOGIN_PAUSES = (0.3, 0.5, 1)  # sshd listens again a moment after its reload
_PATIENCE = timedelta(minutes=10)


async def preview(app: App, host: str, choice: HardeningChoice) -> HardeningPreview:
    target = remote.target(app.home, await app.db.read(service.get_host, host))
    async with ssh.connect(target) as connection:
        return (await make_plan(connection, target, choice.items)).preview()


async def harden(app: App, actor: Actor, typed: str, new: NewHardening) -> HardeningOut:
    """If it is cut off at any line, the host's timer undoes it, and `_settle` finds that out."""
    host = await app.db.read(service.get_host, typed)
    target, seconds = remote.target(app.home, host), app.settings.of(HostSettings).rollback_seconds
    async with app.lock("hardening", host.id), ssh.connect(target) as lifeline:
        plan = await make_plan(lifeline, target, new.items)
        if plan.preview().digest != new.digest:
            raise Conflict(
                f"{host.name} is no longer as the preview found it. Preview it again.",
                code="stale_preview",
            )
        if not plan.items:
            raise Conflict("There is nothing that Dalang can harden.", code="nothing_to_harden")
        begun = await app.db.write(_begin, actor, host.id, plan.preview())
        try:
            applied = await remote.shell(lifeline, _upload(begun.id, plan, seconds))
            if applied.code:
                raise Conflict(f"The host refused the change: {remote.short(applied.output, 500)}")
            facts = await _prove(target, begun.id, plan)
        except Conflict as error:
            with suppress(ssh.SshFailed):
                return await _undo(app, lifeline, begun.id, error.message)
            note = f"{error.message} The host undoes the change by itself within {seconds} s."
            return await app.db.write(_set_state, begun.id, HardeningState.APPLYING, note)
        await app.db.write(audits.store, SYSTEM, host.id, facts)
        return await app.db.write(_set_state, begun.id, HardeningState.APPLIED, None)


def _upload(hardening_id: str, plan: Plan, seconds: int) -> str:
    kernel = (f"{name} {value}\n" for item in plan.items for name, value in item.kernel.items())
    files = {
        "hardening.sh": remote.script("hardening"),
        "paths": "".join(f"{edit.path}\n" for edit in plan.edits),
        "kernel.new": "".join(kernel),
        "modes.old": "".join(f"{each.old_mode} {each.path}\n" for each in plan.closings),
        "modes.new": "".join(f"{each.new_mode} {each.path}\n" for each in plan.closings),
    }
    for number, edit in enumerate(plan.edits, 1):
        files[f"new.{number}"] = edit.new
        if edit.old is not None:
            files[f"old.{number}"] = edit.old
    steps = [f"umask 077; mkdir -p {_FOLDER}/{hardening_id}", f"cd {_FOLDER}/{hardening_id}"]
    for name, text in files.items():
        encoded = base64.b64encode(text.encode("latin-1")).decode()
        steps.append(f"printf %s {shlex.quote(encoded)} | base64 -d >{name}")
    return " &&\n".join([*steps, f"umask 022 && sh ./hardening.sh apply {seconds}"])


async def _prove(target: ssh.Target, hardening_id: str, plan: Plan) -> remote.Facts:
    """Log in afresh, see that every item passes, and call the timer off."""
    for pause in _LOGIN_PAUSES:
        await asyncio.sleep(pause)
        try:
            async with ssh.connect(target) as connection:
                facts = await remote.facts(connection, "facts")
                if failing := [item.id for item in plan.items if item.judge(facts).state != "pass"]:
                    raise Conflict(f"After the change, these still fail: {', '.join(failing)}.")
                keep = f"sh {_FOLDER}/{hardening_id}/hardening.sh keep"
                if (await remote.shell(connection, keep)).code:
                    raise Conflict("The host's timer ran out first (hosts.rollback_seconds).")
                return facts
        except ssh.SshFailed as error:
            problem = error.message
    raise Conflict(f"After the change, a new login failed. {problem}")


async def _undo(
    app: App, connection: "SSHClientConnection", hardening_id: str, reason: str
) -> HardeningOut:
    folder = f"{_FOLDER}/{hardening_id}"
    undone = await remote.shell(
        connection,
        f"[ -e {folder}/started ] || exit 0\n"
        f'[ "$(readlink {folder}/decision)" = keep ] && exit 3\n'
        f"sh {folder}/hardening.sh undo || exit 1",
    )
    if undone.code == 3:  # it was proved, and only the news of that was lost
        return await app.db.write(_set_state, hardening_id, HardeningState.APPLIED, None)
    if undone.code:
        reason += (
            f" Undoing it failed: {remote.short(undone.output)} The old files are in {folder}."
        )
    state = HardeningState.FAILED if undone.code else HardeningState.ROLLED_BACK
    return await app.db.write(_set_state, hardening_id, state, reason)


def _begin(uow: UnitOfWork, actor: Actor, host_id: str, shown: HardeningPreview) -> Hardening:
    if service.is_being_hardened(uow, host := service.get_host(uow, host_id)):
        raise Conflict(f"The last hardening of {host.name} has not ended. Try again in a minute.")
    hardening = Hardening(
        host_id=host_id,
        state=HardeningState.APPLYING,
        created_by=str(actor),
        created_at=uow.now,
        **shown.model_dump(include={"items", "changes"}),
    )
    _announce(uow, actor, uow.add(hardening))
    return hardening


def _set_state(
    uow: UnitOfWork, hardening_id: str, state: HardeningState, reason: str | None
) -> HardeningOut:
    if (hardening := uow.session.get(Hardening, hardening_id)) is None:
        raise Conflict("The host was removed meanwhile.")
    hardening.state, hardening.reason = state, reason
    _announce(uow, SYSTEM, hardening)
    if state is HardeningState.FAILED:
        title = f"Hardening {service.get_host(uow, hardening.host_id).name} went wrong"
        notify(uow, f"hardening:{hardening.id}", Level.ERROR, title, reason or "")
    return HardeningOut.model_validate(hardening)


def _announce(uow: UnitOfWork, actor: Actor, row: Hardening) -> None:
    uow.record(HardeningChanged(host_id=row.host_id, hardening_id=row.id, state=row.state), actor)


def list_hardenings(uow: UnitOfWork, host: str, paging: Paging) -> Page[HardeningOut]:
    query = sa.select(Hardening).filter_by(host_id=service.get_host(uow, host).id)
    return uow.page(query.order_by(Hardening.created_at.desc()), paging).map(
        HardeningOut.model_validate
    )


_OPEN = sa.select(Hardening).filter_by(state=HardeningState.APPLYING)


async def _settle(app: App, host_id: str) -> None:
    """For one that was cut off. While `harden` is at work, it holds the lock."""
    async with app.lock("hardening", host_id):
        left = await app.db.read(lambda uow: uow.session.scalar(_OPEN.filter_by(host_id=host_id)))
        if left is None:
            return
        target = remote.target(app.home, await app.db.read(service.get_host, host_id))
        try:
            async with ssh.connect(target) as connection:
                reason = left.reason or "Dalang stopped before it had proved the change."
                await _undo(app, connection, left.id, reason)
        except ssh.SshFailed as error:
            timer = timedelta(seconds=app.settings.of(HostSettings).rollback_seconds)
            if app.clock() < left.created_at + timer + _PATIENCE:
                raise
            reason = f"{error.message} The old files are in {_FOLDER}/{left.id}."
            await app.db.write(_set_state, left.id, HardeningState.FAILED, reason)


RECONCILER = Reconciler(
    "hardenings",
    lambda uow: [row.host_id for row in uow.session.scalars(_OPEN)],
    _settle,
    [wake_on(HardeningChanged, lambda event: event.host_id)],
)
