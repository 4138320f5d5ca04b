"""Waves of tasks, each under a fault, and then an audit of origin and of every backlog."""

import json
import subprocess
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from bench.fleet.network import BRIDGE, Machine
from tests.support import waiting
from tests.support.fleet import hub_process, link, wait_link
from tests.support.repos import GIT_ENV, Repo

Json = dict[str, Any]
#: Looking less often leaves the CPU to the machines.
wait_for = partial(waiting.wait_for, timeout=300, longest_pause=1)
#: It notes where it runs, stays for as long as that machine is held, and leaves a file.
WORK = """basename "$(dirname "$HOME")" >> {name}.log
while [ -e "$HOME/hold" ]; do sleep 1; done
touch {name}.done"""
_COMPARED = ("title", "priority", "stage", "landing", "end_commit")


class Drill(ExitStack):
    def __init__(self, folder: Path, places: int, lease: int) -> None:
        super().__init__()
        self.folder, self.places, self.lease = folder, places, lease
        self.tasks: list[Json] = []
        #: The machine that each was taken from.
        self.taken: dict[str, str] = {}
        self.faults: list[str] = []

    def set_up(self) -> None:
        self.origin = Repo.create(self.folder / "seed").with_origin()
        serve = ["daemon", "--export-all", "--enable=receive-pack", f"--listen={BRIDGE}"]
        # Not through `git daemon`, whose wrapper would leave it behind.
        program = Path(self.origin.git("--exec-path"), f"git-{serve[0]}")
        daemon = subprocess.Popen(
            [program, *serve[1:], f"--base-path={self.folder}", "--timeout=20"],
            env=GIT_ENV,
            stderr=subprocess.DEVNULL,
        )
        self.callback(daemon.wait)
        self.callback(daemon.terminate)
        self.machines = [Machine(self.folder, name, 2 + n) for n, name in enumerate("abc")]
        for machine in self.machines:
            self.callback(machine.remove)
            machine.configure(landing={"remote_timeout": 10})
            machine.spawn()
        for machine in self.machines:
            wait_for(machine.connect, f"{machine.name} to start")
        self.a, self.b, self.c = self.machines
        self.a.post("/hub", name="a", host=self.a.address, lease_seconds=self.lease)
        for machine in self.machines:
            if machine is not self.a:
                machine.post("/hub/join", code=self.a.post("/machines", name=machine.name)["code"])
            clone = Repo(machine.folder / "shop")
            self.origin.git("clone", "--quiet", ".", clone.path)
            clone.git("remote", "set-url", "origin", f"git://{BRIDGE}/{self.origin.path.name}")
            machine.add_project(clone, verify="true")
            machine.call("PATCH", "/hub/terms", json={"shares": ["shop"], "work_for": ["a"]})
            pilot = {"enabled": True, "land": True, "max_runs": self.places}
            machine.call("PUT", "/projects/shop/autopilot", json=pilot)

    def wave(self, count: int, victim: Machine, fault: Callable[[list[Json]], None]) -> None:
        """The fault comes while the victim is in the middle of tasks whose work is on origin."""
        for machine in self.machines:
            self._hold(machine).touch()
        for number in range(len(self.tasks), len(self.tasks) + count):
            name, after = f"task{number}", []
            if number % 10 == 9:
                after = [self.tasks[number - 8]["id"]]
            body = WORK.format(name=name)
            self.tasks.append(
                self.a.post("/tasks", project="shop", title=name, body=body, after=after)
            )

        def in_hand() -> list[Json]:
            live = [task for task in victim.get("/tasks", stage="executing") if task["run"]]
            return [task for task in live if self._baton(task).get("snapshot")]

        caught = wait_for(in_hand, f"{victim.name} to push a snapshot")
        self.taken |= {task["id"]: victim.name for task in caught}
        for machine in self.machines:
            if machine is not victim:
                self._hold(machine).unlink()
        fault(caught)
        for machine in self.machines:
            wait_link(machine)
            self._wait_until_landed(machine)

    def cut_from_the_hub(self, caught: list[Json]) -> None:
        """It still reaches origin, finishes its tasks, and tries to land them."""
        self.b.set_route(self.a, works=False)
        self._wait_for_takeover(self.b, caught)
        self._hold(self.b).unlink()
        for task in caught:
            wait_for(lambda t=task: self.b.task(t)["machine"], "b to give it up")
        self.b.set_route(self.a, works=True)

    def cut_from_everything(self, caught: list[Json]) -> None:
        """Meanwhile both sides edit, one deletes, and the hub is killed."""
        self.kept, self.deleted = (self.a.post("/cards", title=title) for title in ("Kept", "Gone"))
        wait_for(lambda: self.c.http.get(f"/api/cards/{self.deleted['id']}").is_success)
        self.c.set_cable(plugged=False)
        for card in (self.kept, self.deleted):
            self.c.call("PATCH", f"/cards/{card['id']}", json={"body": "From c"})
        self.b.call("PATCH", f"/cards/{self.kept['id']}", json={"title": "From b"})
        self.a.call("DELETE", f"/cards/{self.deleted['id']}")
        hub_process(self.a).kill()
        self._hold(self.c).unlink()
        self._wait_for_takeover(self.c, caught)
        self.c.set_cable(plugged=True)

    def lose_power(self, caught: list[Json]) -> None:
        self.b.lose_power()
        self._wait_for_takeover(self.b, caught)
        self._hold(self.b).unlink()
        self.b.start()

    def _hold(self, machine: Machine) -> Path:
        return machine.folder / "user" / "hold"

    def _baton(self, task: Json) -> Json:
        ref = f"refs/dalang/batons/{task['id']}"
        found: Json = json.loads(self.origin.git("for-each-ref", "--format=%(body)", ref) or "{}")
        return found

    def _wait_for_takeover(self, victim: Machine, caught: list[Json]) -> None:
        wait_for(
            lambda: all(self._baton(task)["machine"] != victim.name for task in caught),
            f"others to take over from {victim.name}",
        )

    def _wait_until_landed(self, machine: Machine) -> None:
        def unlanded() -> list[Json]:
            states = ["none", "queued", "verifying", "waiting", "failed", "conflict"]
            found: list[Json] = machine.get("/tasks", landing=states)
            return found

        wait_for(lambda: not unlanded(), lambda: f"{machine.name}: {unlanded()}")

    def _backlog(self, machine: Machine) -> Json:
        tasks = {
            t["id"]: [t[name] for name in _COMPARED] for t in machine.get("/tasks", limit=1000)
        }
        card = machine.get(f"/cards/{self.kept['id']}")
        gone = machine.http.get(f"/api/cards/{self.deleted['id']}").status_code
        return {"tasks": tasks, "card": [card["title"], card["body"]], "deleted": gone}

    def audit(self) -> dict[str, object]:
        """What went wrong goes into `faults`."""

        def agreed() -> Json | None:
            first, *others = map(self._backlog, self.machines)
            is_idle = not any(link(machine)["unsent"] for machine in self.machines)
            return first if is_idle and others == [first, first] else None

        backlog = wait_for(agreed, "the backlogs to converge")
        if backlog["card"] != ["From b", "From c"] or backlog["deleted"] != 404:
            self.faults.append(f"An edit was lost or a deletion undone: {backlog}")
        landers: Counter[str] = Counter()
        for task in self.tasks:
            name = task["title"]
            adding = ("rev-list", "--no-merges", "--full-history", "main", "--", f"{name}.done")
            own = [m.name for m in self.machines if _has_landed(m, task)]
            landers.update(own)
            if len(commits := self.origin.git(*adding).split()) != 1 or len(own) != 1:
                self.faults.append(f"{name} is on origin as {commits}, landed by {own}.")
            elif victim := self.taken.get(task["id"]):
                ran_on = self.origin.show("main", f"{name}.log").split()
                if victim not in ran_on or own == [victim]:
                    self.faults.append(f"{name} ran on {ran_on}, and was landed by {own}.")
                if not getattr(self, victim).get(f"/tasks/{task['id']}/snapshots"):
                    self.faults.append(f"{victim} has not kept its work on {name}.")
        self.origin.git("fsck", "--no-dangling")
        return {
            "Tasks": len(self.tasks),
            "Landed by a, b, c": [landers[name] for name in "abc"],
            "Caught by a fault, and finished elsewhere from their snapshot": len(self.taken),
            "Takeovers in all": sum(
                len(m.events(task, "task.taken_up")) for m in self.machines for task in self.tasks
            ),
            "Faults": self.faults,
        }


def _has_landed(machine: Machine, task: Json) -> bool:
    return any(e["data"]["state"] == "landed" for e in machine.events(task, "landing.changed"))
