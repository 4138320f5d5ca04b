"""The allowlist on its way to live sandboxes, and their refusals on the way to a person."""

import asyncio
import os
from contextlib import closing, suppress

from pydantic import ValidationError

from dalang.base.notifications.api import Level, notify
from dalang.base.sandbox.events import HostRefused
from dalang.base.sandbox.files import SandboxFiles
from dalang.base.sandbox.settings import SandboxSettings
from dalang.core.app import App
from dalang.core.home import write_private
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.plain_files import read_plain
from dalang.system.watch import watch

_KEY = "all"


def attend(app: App) -> None:
    """Call before a sandbox starts, and at boot if one may be alive."""
    publish_hosts(app)
    app.resource(_start_watching)


def publish_hosts(app: App) -> None:
    files, hosts = SandboxFiles(app.home), "\n".join(app.settings.of(SandboxSettings).hosts)
    files.refusals.mkdir(mode=0o700, parents=True, exist_ok=True)
    if read_plain(files.hosts) != hosts.encode():
        write_private(files.hosts, hosts)


def _start_watching(app: App) -> None:
    async def keep_watch() -> None:
        folder = SandboxFiles(app.home).refusals
        # At the kernel's limit, the safety pass still looks.
        with (
            suppress(OSError),
            closing(watch([folder], lambda _: app.reconcilers.wake(RECONCILER, _KEY))),
        ):
            await asyncio.Event().wait()

    app.spawn(keep_watch())


async def _step(app: App, _key: str) -> None:
    if not (folder := SandboxFiles(app.home).refusals).exists():
        return
    publish_hosts(app)
    for report in (folder / name for name in os.listdir(folder) if name[0] != "."):
        with suppress(ValidationError):
            await app.db.write(_tell, HostRefused.model_validate_json(report.read_bytes()))
        report.unlink()


def _tell(uow: UnitOfWork, refused: HostRefused) -> None:
    uow.record(refused)
    body = (
        f"{refused.by} tried to connect to it. If it should, allow it under Settings, or run: "
        f"dalang sandbox allow {refused.host}"
    )
    key, title = f"refused:{refused.host}:{uow.now.date()}", f"The sandbox refused {refused.host}"
    notify(uow, key, Level.WARNING, title, body, about=refused)


RECONCILER = Reconciler(
    "sandbox refusals",
    lambda uow: [_KEY] if SandboxFiles(uow.home).refusals.exists() else [],
    _step,
    [wake_on(SettingChanged, lambda event: _KEY if event.key == "sandbox.hosts" else None)],
)
