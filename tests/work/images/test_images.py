from pathlib import Path

import httpx2
import pytest

from dalang.work.images.service import LARGEST_IMAGE, MOST_IMAGES
from tests.support.agent_steps import PHASE_DONE
from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.server import Server

PNG = (Path(__file__).parents[3] / "web/public/icons/app-192.png").read_bytes()


def upload(server: Server, task: dict, content: bytes) -> httpx2.Response:
    return server.http.post(f"/api/tasks/{task['id']}/images", content=content)


def test_the_agent_is_told_of_an_image_outside_its_worktree(server: Server, project: str) -> None:
    script = 'wc -c < "$(tail -n 1 "$DALANG_PROMPT_FILE")" > size.txt; exit'
    task = server.post("/tasks", project=project, title="Look", body=script)
    image = upload(server, task, PNG).json()
    served = server.http.get(f"/api/tasks/{task['id']}/images/{image['id']}")
    assert (served.content, served.headers["content-type"]) == (PNG, "image/png")

    server.post(f"/tasks/{task['id']}/start")
    worktree = Repo(server.wait_done(task)["worktree"])
    assert int(worktree.read("size.txt")) == len(PNG)
    assert not list(worktree.path.rglob("*.png"))
    assert "has started" in upload(server, task, PNG).text


def test_type_size_and_number_are_limited(server: Server, project: str) -> None:
    task = server.post("/tasks", project=project, title="Look")
    for content in (b"", b"<svg onload='alert(1)'/>"):
        assert upload(server, task, content).status_code == 422
    assert upload(server, task, PNG.ljust(LARGEST_IMAGE + 1)).status_code == 413
    statuses = [upload(server, task, PNG).status_code for _ in range(MOST_IMAGES)]
    assert statuses == [201] * MOST_IMAGES
    stored = set((server.home.root / "images").iterdir())
    assert upload(server, task, PNG).status_code == 409
    assert set((server.home.root / "images").iterdir()) == stored


@pytest.mark.slow
@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_claude_code_reads_it_without_asking(real_agent: RealAgent, repo: Repo) -> None:
    server = real_agent.server
    project = server.add_project(repo, permission_mode="ask")
    task = server.post("/tasks", project=project, title="Look at the picture")
    name = f"{upload(server, task, PNG).json()['id']}.png"
    path = (
        server.home.runs
        / server.post(f"/tasks/{task['id']}/start")["run_id"]
        / "attachments"
        / name
    )
    read = {"tool": "Read", "input": {"file_path": str(path)}}
    real_agent.model.when("Look at the picture", read, PHASE_DONE, {"say": "Seen."})
    server.wait_done(task)
    assert server.get("/questions", state="all") == []
    assert real_agent.model.requests[-1].contains("image/png")
