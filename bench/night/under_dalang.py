"""The chores as autopilot's backlog, with nobody there."""

from collections.abc import Sequence
from dataclasses import dataclass

from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.untidy_model import RESULT, Chore
from tests.support.waiting import wait_for

#: Fails on half a table, so work that was cut off would also show as an interruption.
VERIFY = 'for table in part-*/table.txt; do test "$(tail -n 1 "$table")" = last; done'
_SECONDS_FOR_EACH = 90


@dataclass(frozen=True)
class Outcome:
    chore: Chore
    is_whole: bool
    #: Its questions, and its warnings and errors.
    interruptions: list[str]


def run_night(agent: RealAgent, repo: Repo, habits: Sequence[str], places: int) -> list[Outcome]:
    server, untidy = agent.server, agent.be_untidy()
    project = server.add_project(repo, verify=VERIFY)
    chores = [untidy.assign(habit) for habit in habits]
    tasks = [server.post("/tasks", project=project, title=chore.title) for chore in chores]
    started = server.cli("autopilot", "on", "--project", project, "--max", places, "--land")
    assert started.returncode == 0, started.stderr

    def interruptions(task_id: str) -> list[str]:
        asked = server.get("/questions", task_id=task_id, state="all")
        told = (n for n in server.get("/notifications", limit=1000) if n["task_id"] == task_id)
        return [
            *(question["text"] for question in asked if question["answered_in"] != "rule"),
            *(f"{each['title']} {each['body']}" for each in told if each["level"] != "info"),
        ]

    def going() -> list[tuple[str, object]]:
        return [
            (task["title"], task["run"] and (task["run"]["status"], task["run"]["detail"]))
            for task in server.get("/tasks", project=project)
            if (task["landing"] or {}).get("state") != "landed" and not interruptions(task["id"])
        ]

    wait_for(lambda: not going(), going, _SECONDS_FOR_EACH * len(tasks) / places + 60, 2)
    landed = repo.files()
    return [
        Outcome(
            chore,
            chore.file in landed and repo.git("show", f"main:{chore.file}") == RESULT.strip(),
            interruptions(task["id"]),
        )
        for chore, task in zip(chores, tasks, strict=True)
    ]
