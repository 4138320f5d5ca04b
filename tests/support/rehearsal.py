"""One task's life inside this process, which leaves the commonest queries compiled."""

import asyncio
import subprocess
import tempfile
from pathlib import Path

import httpx2
import tomlkit

from dalang.core.home import Home
from dalang.server.api import build_api
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.server import SCRIPT_AGENT


def rehearse() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home").resolve())
        home.create()
        home.config.write_text(tomlkit.dumps({"agents": {"script": SCRIPT_AGENT}}))
        try:
            asyncio.run(_play(home, Repo.create(Path(folder, "sample").resolve())))
        finally:
            subprocess.run(["tmux", "-S", home.tmux_socket, "kill-server"], capture_output=True)
            if home.tmux_socket.parent.is_symlink():
                home.tmux_socket.parent.unlink()


async def _play(home: Home, repo: Repo) -> None:
    async with app_at(home).running() as app, asyncio.timeout(60):
        transport = httpx2.ASGITransport(build_api(app, "owner"))
        headers = {"Authorization": "Bearer owner"}
        http = httpx2.AsyncClient(
            transport=transport, base_url="http://localhost/api", headers=headers
        )

        async def call(method, path, /, **body):
            return (await http.request(method, path, json=body or None)).raise_for_status().json()

        async def until(path, condition):
            async def holds():
                return condition(await call("GET", path)) or None

            await app.events.until(holds, lambda event: True)

        project = await call("POST", "/projects", path=str(repo.path), verify="true")
        new = {"project": project["id"], "title": "Rehearse", "agent": "script", "start": True}
        path = f"/tasks/{(await call('POST', '/tasks', **new, body='date > note'))['id']}"
        await until(path, lambda task: task["end_commit"])
        await call("POST", f"{path}/land")
        await until(path, lambda task: task["landing"]["state"] == "landed")
        run = f"/runs/{(await call('GET', path))['run_id']}"
        for listing in ("/tasks", "/runs", "/questions", "/notifications", "/projects", run):
            await call("GET", listing)
        await call("POST", "/runs/stop")
