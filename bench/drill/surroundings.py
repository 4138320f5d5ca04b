"""`--everything`: what must be turned on takes part in the drill, and is audited too."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from bench.drill.outsiders import Outsiders
from bench.drill.person import Job, Person
from tests.support.crews import Crew
from tests.support.fleet import Fleet
from tests.support.lead import switch_on, verdict
from tests.support.receiver import receiving
from tests.support.server import Server
from tests.support.strays import MARK
from tests.support.telegram import Telegram
from tests.support.waiting import wait_for

_SPECIALIST = "api-"
_LEAVES_IT_TO_THE_PERSON = json.dumps(verdict(action="escalate"))


class Delegator(Person):
    """Leaves starting and landing to autopilot, and tells a specialist of each task."""

    by_hand = False

    def __init__(self, server: Server, project: str, outsiders: Outsiders) -> None:
        super().__init__(server, project)
        self.outsiders = outsiders

    def step(self, job: Job) -> None:
        self.outsiders.step()
        if job.task is None:
            letter = {"to": _SPECIALIST, "subject": job.title, "key": job.title.replace(" ", "-")}
            self._call("POST", f"/crew/mail?project={self.project}", letter)
        super().step(job)


class Surroundings(ExitStack):
    """The sandbox, autopilot, goal mode, the lead, cron, a crew, webhooks, Telegram and a hub."""

    def __init__(self, server: Server, project: str, folder: Path, readable: list[str]) -> None:
        super().__init__()
        self.server, self.project, self.crew = server, project, Crew(server, project)
        lead = {"command": ["sh", "-c", 'cat > /dev/null; echo "$0"', _LEAVES_IT_TO_THE_PERSON]}
        server.configure(
            sandbox={"enabled": True, "readable": readable, "passed_variables": [MARK]},
            tasks={"goal_mode": True},
            agents={"lead": lead, "reader": {"command": ["cat"]}},
            lead={"agent": "lead", "enabled": True},
            autopilot={"enabled": True},
            usage={"day_budget": 100},
        )
        self.outsiders = self.enter_context(Outsiders(server, folder))
        self.receiver = self.enter_context(receiving())
        server.post("/webhooks", url=self.receiver.url, allowed_networks=["127.0.0.1"])
        self.telegram = self.enter_context(closing(Telegram()))
        self.telegram.connect(server)
        fleet = self.enter_context(Fleet(folder))
        fleet.hub = server
        server.post("/hub", name="drilled", port=0)
        self.mirror = fleet.add("mirror")
        switch_on(server, project)
        server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True, "land": True})
        self.crew.spawn(_SPECIALIST, agent="reader")
        chore = {"title": "Chore", "body": 'touch "$DALANG_TASK_ID.chore"', "land": True}
        self.cron = server.post("/cron", project=project, schedule="* * * * *", **chore)

    def wind_down(self, jobs: list[Job]) -> dict[str, list[str]]:
        """Ends what would go on for ever. Gives each kind of fault, with its instances."""
        self.server.call("PATCH", f"/cron/{self.cron['id']}", json={"enabled": False})
        faults = {
            "chores not landed": _once_settled(self._open_chores),
            "double firings": _repeated(
                [firing["due_at"] for firing in self.server.get(f"/cron/{self.cron['id']}/firings")]
            ),
            "double verdicts": _repeated(
                [each["question_id"] for each in self._decisions() if each["question_id"]]
            ),
            "lost or double mail": _once_settled(lambda: self._mail_faults(jobs)),
            "lost webhooks": _once_settled(lambda: self._unannounced(jobs)),
            "unfinished issues": _once_settled(self.outsiders.unfinished_issues),
            "lost visits": _once_settled(self.outsiders.lost_visits),
            "double turns": _repeated(self.outsiders.turns_sent()),
            "backlog differences": _once_settled(self._differences),
            "unconfined runs": [r["id"] for r in self.server.get("/runs") if not r["sandboxed"]],
        }
        self.crew.post(f"/specialists/{_SPECIALIST}/wrap-up")
        _once_settled(lambda: [t["id"] for t in self.server.get("/tasks") if t["worktree"]])
        self.mirror.stop()
        self.server.call("DELETE", "/hub")
        return faults

    def figures(self) -> dict[str, int]:
        """Proof that each took part."""
        return {
            "chores": len(self._chores()),
            "verdicts": sum(each["result"] == "escalated" for each in self._decisions()),
            "webhooks": len({headers["webhook-id"] for headers, *_ in self.receiver.requests}),
            "Telegram messages": len(self.telegram.called("sendMessage")),
            **self.outsiders.figures(),
        }

    def _decisions(self) -> list[dict[str, str]]:
        return self.server.get("/lead/decisions", limit=1000)

    def _chores(self) -> list[dict]:
        return [task for task in self.server.get("/tasks") if task["title"].startswith("Chore")]

    def _open_chores(self) -> list[str]:
        return [t["id"] for t in self._chores() if t["landing"] is None or t["worktree"]]

    def _mail_faults(self, jobs: list[Job]) -> list[str]:
        typed = Counter(letter["subject"] for letter in self.crew.mail(state="typed"))
        return [job.title for job in jobs if typed[job.title] != 1]

    def _unannounced(self, jobs: list[Job]) -> list[str]:
        events = [json.loads(body) for _, body, _ in list(self.receiver.requests)]
        told = {(e["data"].get("task_id"), e["type"], e["data"].get("state")) for e in events}
        due = (("task.created", None), ("task.finished", None), ("landing.changed", "landed"))
        wanted = {(job.task["id"], *each) for job in jobs if job.task for each in due}
        return [" ".join(missing[:2]) for missing in wanted - told]

    def _differences(self) -> list[str]:
        here, there = (
            {(task["id"], task["title"], task["stage"]) for task in machine.get("/tasks")}
            for machine in (self.server, self.mirror)
        )
        # A crew, and so a specialist's own task, stays on its machine.
        return [" ".join(task) for task in here ^ there if not task[1].startswith(_SPECIALIST)]


def _once_settled(faults: Callable[[], list[str]]) -> list[str]:
    with suppress(AssertionError):  # what is still on its way is no fault
        wait_for(lambda: not faults(), timeout=60, longest_pause=1)
    return faults()


def _repeated(values: list[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]
