import asyncio
import re
import subprocess
import sys

from dalang.core.app import STARTUP, App
from dalang.core.areas import plugins_of
from dalang.core.events import SUBSCRIBERS
from dalang.core.home import Home
from dalang.server import AREAS
from tests.support.forking import give_database
from tests.support.waiting import wait_for

OPTIONAL = [area for area in AREAS if area.is_optional]


def loaded(server):
    return server.get("/status")["optional_areas"]


def optional_modules(import_log):
    names = "|".join(area.name for area in OPTIONAL)
    found = re.findall(r"^import '(dalang\.[\w.]+)'", import_log, re.MULTILINE)
    assert found
    return [module for module in found if re.match(rf"dalang\.({names})\.", module)]


def test_a_landed_task_has_imported_no_optional_area(new_server, repo):
    server = new_server
    server.forks = False  # a forked one inherits every import
    give_database(server.home)
    server.start(PYTHONVERBOSE="1")
    logs = ""
    for command in (
        ["--help"],
        ["project", "add", repo.path, "--verify", "true"],
        ["status"],
        ["question", "list"],
        ["do", "--land", "Note\ndate > note"],
    ):
        done = subprocess.run(
            [sys.executable, "-v", "-m", "dalang", *command],
            env=server.env,
            cwd=repo.path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
        )
        logs += done.stderr
    assert [task["outcome"] for task in server.get("/tasks")] == ["landed"]
    assert optional_modules(logs) == []
    assert optional_modules((server.folder / "server.out").read_text()) == []


def test_a_request_loads_its_area_and_a_restart_only_those_in_use(own_server, repo):
    server = own_server
    project = server.add_project(repo)
    assert "lead.enabled" in [setting["key"] for setting in server.get("/settings")]
    assert loaded(server) == []
    server.get("/jobs")
    assert loaded(server) == ["automation", "code"]
    server.post("/cron", project=project, title="Nightly", schedule="0 3 * * *")
    assert loaded(server.restart()) == ["automation"]


def test_a_setting_loads_its_area(own_server):
    server = own_server
    server.configure(crew={"idle_minutse": 5})
    assert "crew.idle_minutse is not a known key" in server.get("/status")["config_problem"]
    server.config["crew"] = {"idle_minutes": 5}
    server.configure()
    assert loaded(server) == ["crew"]
    assert loaded(server.restart(HERMES_API_URL="http://localhost")) == ["crew", "assistant"]


def test_a_task_can_call_for_an_area(own_server, repo):
    server = own_server
    server.post("/tasks", project=server.add_project(repo), title="Split", flow="breakdown")
    wait_for(lambda: "code" in loaded(server), "the area to load")
    assert "code" in loaded(server.restart())


async def test_areas_that_come_late_join_once_and_in_their_order(tmp_path):
    give_database(home := Home(tmp_path / "home"))
    async with App(home, AREAS).running(reconcile=False) as app:
        await asyncio.gather(*(app.areas.load([area]) for area in OPTIONAL[::-1] * 2))
        for point in (STARTUP, SUBSCRIBERS):
            assert app.plugins.get(point) == plugins_of(AREAS).get(point)
