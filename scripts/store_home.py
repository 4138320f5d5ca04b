"""Add a home written by this version to tests/homes/, which every later version must open.

    .venv/bin/python -m scripts.store_home

Run it for each release that changes what is stored. Its keys and tokens guard nothing.
"""

import json
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from dalang.core.migrate import MIGRATIONS
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.stored_homes import HOMES, NOWHERE, relocate
from tests.support.talk import Talk
from tests.support.waiting import wait_for

PASSWORD = "a stored password"
LISTS = (
    *("/projects", "/tasks", "/tasks?deleted=true", "/runs", "/launches", "/landings", "/trials"),
    *("/questions?state=all", "/notifications", "/users", "/cards", "/members", "/cron"),
    *("/webhooks", "/subagents", "/budgets", "/assistants", "/desks", "/portal/admin/projects"),
)
OF_A_TASK = ("", "/snapshots", "/comments", "/diff")


def work(server: Server, project: str) -> list[dict[str, str]]:
    server.land(landed := server.finish_task(project, "echo one > one.txt", title="Landed ✓"))
    wait_for(lambda: server.events(landed, "worktree.removed"))
    asking = server.start_task(project, "dalang ask Which? > answer.txt", title="Not yet landed")
    talk = Talk(server, asking)
    talk.answer(talk.question(), "This one")
    server.wait_done(asking)
    server.post(f"/tasks/{asking['id']}/snapshots")
    remark = {"path": "answer.txt", "line": 1, "quote": "This one", "text": "Why?"}
    server.post(f"/tasks/{asking['id']}/comments", **remark)
    later = server.post("/tasks", project=project, title="Later", flow="bug", after=[asking["id"]])
    server.call("DELETE", f"/tasks/{server.post('/tasks', project=project, title='Gone')['id']}")
    return [landed, asking, later]


def set_up_the_rest(server: Server, project: str) -> None:
    for role in ("admin", "user", "client"):
        server.post("/users", email=f"{role}@example.com", password=PASSWORD, role=role)
    server.post("/members", email="admin@example.com")
    server.post("/cards", title="A card", assignee="admin@example.com", due_date="2030-01-31")
    server.post("/cron", project=project, title="Yearly", schedule="0 3 1 1 *", enabled=False)
    server.post("/webhooks", url="https://example.com/hook", enabled=False)
    server.post("/subagents", name="proofreader", description="Reads.", prompt="Find typos.")
    server.call("PUT", f"/projects/{project}/budget", json={"usd": 25})
    server.post("/assistants", email="user@example.com", api_key="sealed", daily_run=False)
    server.call("PATCH", f"/desks/{project}", json={"help_center": True})
    server.post(f"/portal/admin/projects/{project}/grants", user="client@example.com")


def fill(folder: Path) -> None:
    with closing(Server(folder)) as server:
        project = server.start().add_project(Repo.create(folder / "shop"), verify="true")
        tasks = work(server, project)
        set_up_the_rest(server, project)
        token = server.post("/tokens", name="script", capabilities=["tasks:read"])["token"]
        paths = [
            *LISTS,
            *(f"/tasks/{task['id']}{part}" for task in tasks[:2] for part in OF_A_TASK),
        ]
        replies = {path: server.call("GET", path) for path in paths}
        server.stop()
    noted = {"replies": replies, "token": token, "password": PASSWORD, "to_land": tasks[1]["id"]}
    (folder / "noted.json").write_text(json.dumps(noted, indent=1))


def main() -> None:
    stored_format = max(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    with tempfile.TemporaryDirectory() as temp:
        fill(folder := Path(temp).resolve())
        for made_at_boot in ("user", "home/bin", "home/sockets", "shop/.git/hooks"):
            shutil.rmtree(folder / made_at_boot, ignore_errors=True)
        for log in ("server.out", "home/logs/server.jsonl"):
            (folder / log).unlink(missing_ok=True)
        relocate(folder, str(folder), NOWHERE)
        for file in folder.rglob("*"):
            if file.is_file() and sys.prefix.encode() in file.read_bytes():
                sys.exit(f"{file.relative_to(folder)} names a folder of this machine.")
        print(shutil.make_archive(str(HOMES / f"format-{stored_format}"), "zip", folder))


if __name__ == "__main__":
    main()
