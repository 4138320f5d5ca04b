"""Attach a viewer to a run's pane, read the pane's history, and store files for its agent."""

import asyncio
import re
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

from fastapi import WebSocket

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.home import write_private
from dalang.core.tables import new_id
from dalang.runs.runs.api import Process, Run, RunFiles, attachments_folder, get_run
from dalang.runs.terminal.draft import is_typed
from dalang.runs.terminal.events import TerminalTyped
from dalang.runs.terminal.receipts import Receipt
from dalang.runs.terminal.relay import Relay
from dalang.runs.terminal.schemas import Attachment, History, ViewerOptions
from dalang.runs.terminal.typist import typist_of
from dalang.system.pty import open_pty
from dalang.system.tmux import PaneNotFound, Tmux, pane

#: Keys reach a shell, so typing is as dangerous as starting a run.
TYPING = Capability.RUNS_SPAWN


async def view(
    app: App, actor: Actor, run_id: str, socket: WebSocket, options: ViewerOptions
) -> None:
    """Serve one viewer until it leaves or the pane is gone."""
    run = await app.db.read(get_run, run_id)
    if (await _once_launched(app, run_id := run.id)).process is Process.ENDED:
        return
    tmux, can_type = Tmux(app.home), all(map(actor.can, (TYPING, *run.capabilities_needed)))
    # Someone who only watches does not get to resize the agent's screen.
    flags = () if can_type else ("-f", "ignore-size")
    attach = tmux.argv("-N", "-T", "256,RGB", "attach-session", *flags, "-t", pane(run_id))
    env = tmux.environment() | {"TERM": "xterm-256color"}

    async with AsyncExitStack() as stack:
        device = await tmux.run("list-panes", "-t", pane(run_id), "-F", "#{pane_tty}")
        replay = await _replay(tmux, run_id, options.rows) if options.history else b""
        run = await app.db.read(get_run, run_id)
        typist = await stack.enter_async_context(typist_of(app, run)) if can_type else None
        receipt = None
        if can_type and options.viewer:
            with suppress(OSError):  # a full disk costs the guarantee, not the terminal
                path = _folder(app, run) / "viewers" / options.viewer
                receipt = stack.enter_context(closing(Receipt(path)))
        pty = await stack.enter_async_context(
            open_pty(attach, env=env, cols=options.cols, rows=options.rows)
        )
        applied = receipt.read() if receipt else 0
        await socket.send_json({"type": "hello", "can_type": can_type, "applied": applied})
        if replay:
            await socket.send_bytes(replay)
        relay = Relay(
            socket,
            pty,
            pane_device=device,
            paced=options.paced,
            receipt=receipt,
            on_keys=_on_record(app, actor, run, typist.pressed) if typist else None,
        )
        await relay.run()


def _on_record(
    app: App, actor: Actor, run: Run, pressed: Callable[[bytes], None]
) -> Callable[[bytes], None]:
    unrecorded = [TerminalTyped(**run.subjects())]

    def on_keys(keys: bytes) -> None:
        pressed(keys)
        if unrecorded and is_typed(keys):
            event = unrecorded.pop()
            app.write_behind(lambda uow: uow.record(event, actor))

    return on_keys


async def _once_launched(app: App, run_id: str) -> Run:
    async def launched() -> Run | None:
        run = await app.db.read(get_run, run_id)
        return None if run.process is Process.PENDING else run

    return await app.events.until(launched, lambda event: event.run_id == run_id)


async def _replay(tmux: Tmux, run_id: str, rows: int) -> bytes:
    """The lines above the screen, pushed out of view so that tmux paints below them."""
    target = ("-t", pane(run_id))
    if await tmux.run("display-message", "-p", *target, "#{history_size}") == "0":
        return b""
    text = await tmux.run("capture-pane", "-p", "-e", "-J", "-S", "-", "-E", "-1", *target)
    return (text.replace("\n", "\r\n") + "\x1b[m" + "\r\n" * rows).encode()


async def read_history(app: App, run_id: str) -> History:
    run = await app.db.read(get_run, run_id)
    try:
        text = await Tmux(app.home).run(
            "capture-pane", "-p", "-e", "-J", "-S", "-", "-t", pane(run.id)
        )
    except PaneNotFound:
        raise PaneNotFound(f"Run {run.id} has no terminal now. Read its log instead.") from None
    return History(text="\n".join(line.rstrip(" ") for line in text.split("\n")))


async def store_attachment(
    app: App, actor: Actor, run_id: str, name: str, content: bytes
) -> Attachment:
    """Outside the worktree, so that it is never committed. Its path needs no quoting."""
    actor.require(TYPING)
    folder = attachments_folder(app, await app.db.read(get_run, run_id))
    path = folder / f"{new_id()}-{re.sub(r'[^A-Za-z0-9._-]+', '_', name)[-80:]}"
    await asyncio.to_thread(write_private, path, content)
    return Attachment(path=str(path))


def _folder(app: App, run: Run) -> Path:
    return RunFiles(app.home, run.id, run.launch_id).folder


async def open_folders(app: App) -> list[Path]:
    """Where each open terminal works, as physical paths."""
    return await Tmux(app.home).pane_folders()
