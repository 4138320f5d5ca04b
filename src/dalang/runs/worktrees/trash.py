"""Removing a folder is a rename into the trash, which is instant. A sweeper empties it."""

import asyncio
import errno
import os
import shutil
import stat
from pathlib import Path

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.reconcile import Reconciler
from dalang.core.tables import new_id


def throw_away(app: App, folder: Path, *, rename_only: bool = False) -> None:
    if not os.path.lexists(folder):
        return
    entry = f"{folder.name}.{new_id()}"
    try:
        folder.rename(app.home.trash / entry)
    except OSError as error:
        if rename_only or error.errno != errno.EXDEV:
            raise
        _delete(folder)  # on another disk; and at once, since the path may be reused
    else:
        app.reconcilers.wake(SWEEPER, entry)


async def _sweep(app: App, entry: str) -> None:
    try:
        async with app.lock("trash"):
            await asyncio.to_thread(_delete, app.home.trash / entry)
    except OSError as error:
        title, body = "Could not empty the trash", f"{error}. Dalang tries again each minute."
        await app.db.write(notify, f"trash:{entry}", Level.WARNING, title, body)


def _delete(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:  # Go's module cache, for one, is made of read-only folders
        path.chmod(stat.S_IRWXU)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path)


SWEEPER = Reconciler("trash", lambda uow: os.listdir(uow.home.trash), _sweep)
