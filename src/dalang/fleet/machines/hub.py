"""Supervising a `nats-server`, where this machine runs the hub."""

import asyncio
import os
import shutil
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from dalang.base.accounts.api import why_stopped
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError
from dalang.core.home import write_private
from dalang.core.logs import log
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.vault import unseal
from dalang.fleet.machines import hub_config
from dalang.fleet.machines.models import Invitation, Membership, membership
from dalang.system import process, process_tree

_MARK = "DALANG_HUB_OF"
_READY, _RELOADED = "Server is ready", "Reloaded server configuration"
_START_SECONDS, _RELOAD_SECONDS, _LONGEST_DELAY = 60, 5, 30


class HubFailed(Conflict):
    code = "hub_failed"


@dataclass
class Supervisor:
    task: asyncio.Task[None] | None = None
    #: Why the server is not running.
    problem: str | None = None


def supervisor(_app: App) -> Supervisor:
    return Supervisor()


def folder(app: App) -> Path:
    return app.home.root / "hub"


def program() -> str:
    # Debian's is in /usr/sbin, which is not on a user's PATH.
    if found := shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin"):
        return found
    raise process.ProgramMissing(
        "The hub is a nats-server, and none is installed. Install it: apt install nats-server, "
        "or brew install nats-server"
    )


async def start(app: App) -> None:
    """Returns once it is ready, or has failed; either way it is supervised from now on."""
    await stop(app)
    state, offset = app.resource(supervisor), _log_size(app)
    state.problem, state.task = None, app.spawn(_supervise(app))
    if not await _logged(app, _READY, offset, _START_SECONDS):
        raise HubFailed(state.problem or f"nats-server is not ready. See {folder(app) / 'log'}.")


async def stop(app: App) -> None:
    if task := app.resource(supervisor).task:
        task.cancel()
        await asyncio.wait([task])
    app.resource(supervisor).problem = None


async def reload(app: App) -> None:
    """Returns once the credentials in force are the stored ones: others' sockets are closed."""
    await _write_files(app)
    offset = _log_size(app)
    with suppress(OSError, ValueError):  # it is not running
        os.kill(int((folder(app) / "pid").read_text()), signal.SIGHUP)
        if await _logged(app, _RELOADED, offset, _RELOAD_SECONDS):
            return
    await start(app)


async def _supervise(app: App) -> None:
    state, delay, clock = app.resource(supervisor), 1, asyncio.get_running_loop().time
    # A killed Dalang leaves its hub serving, which is good for the others until now.
    await process_tree.end_marked(_MARK, str(app.home.root))
    while True:
        began = clock()
        try:
            await _serve(app)
        except (DalangError, OSError) as error:
            state.problem = str(error)
            log.warning("hub_ended", extra={"error": state.problem})
        delay = 1 if clock() - began > _LONGEST_DELAY else delay
        await asyncio.sleep(delay)
        state.problem, delay = None, min(delay * 2, _LONGEST_DELAY)


async def _serve(app: App) -> None:
    await _write_files(app)
    argv, offset = [program(), "--config", str(folder(app) / "nats.conf")], _log_size(app)
    (folder(app) / "pid").unlink(missing_ok=True)
    try:
        ended = await process.run(argv, timeout=None, env=os.environ | {_MARK: str(app.home.root)})
    finally:
        (folder(app) / "pid").unlink(missing_ok=True)  # or a stranger might get our signal
    fatal = _log_since(app, offset).partition("[FTL] ")[2].partition("\n")[0]
    raise HubFailed(f"nats-server ended: {fatal or ended.complaint or f'status {ended.code}'}")


async def _write_files(app: App) -> None:
    def contents(uow: UnitOfWork) -> dict[str, str]:
        member = membership(uow)
        if not (member and member.hub_host and member.hub_port and member.certificate):
            raise HubFailed("This machine runs no hub.")
        if (key := unseal(uow.home, member.sealed_hub_key or "")) is None:
            raise HubFailed(
                "The hub's key was encrypted with another secret. Leave, and start anew."
            )
        invited = uow.session.scalars(sa.select(Invitation))
        logins: list[Membership | Invitation] = [
            member,
            *(each for each in invited if not why_stopped(uow, each)),
        ]
        opened = {each.name: unseal(uow.home, each.sealed_password) for each in logins}
        passwords = {name: password for name, password in opened.items() if password}
        where = (folder(app), member.hub_host, member.hub_port)
        config = hub_config.render(*where, member.name, passwords)
        return {"cert.pem": member.certificate, "key.pem": key, "nats.conf": config}

    async with app.lock("hub's files"):
        folder(app).mkdir(mode=0o700, exist_ok=True)
        for name, text in (await app.db.read(contents)).items():
            write_private(folder(app) / name, text)


def _log_size(app: App) -> int:
    with suppress(FileNotFoundError):
        return (folder(app) / "log").stat().st_size
    return 0


def _log_since(app: App, offset: int) -> str:
    with suppress(FileNotFoundError), (folder(app) / "log").open("rb") as file:
        file.seek(offset if offset <= _log_size(app) else 0)  # it may have been rotated
        return file.read().decode(errors="replace")
    return ""


async def _logged(app: App, words: str, offset: int, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not app.resource(supervisor).problem:
                if words in _log_since(app, offset):
                    return True
                await asyncio.sleep(0.02)
    return False
