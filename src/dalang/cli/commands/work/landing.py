"""`dalang landing`."""

from typing import Any

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.consent import agree_to_land
from dalang.cli.landing_log import show_log
from dalang.cli.landing_options import delete_branch_option, landing_options, manner, method_option
from dalang.cli.options import all_option, json_option, project_option, task_argument, yes_option
from dalang.cli.outcomes import landing_word
from dalang.cli.output import Json, report
from dalang.core.errors import InvalidInput, NotFound

_UNDER_WAY = ["queued", "verifying", "waiting", "in_review"]
_POLICY = ("auto", "branch", "destination", "method", "delete_branch", "repair")


@click.group()
def landing() -> None:
    """See the merge queue, fill it, and undo what it landed."""


@landing.command("list")
@project_option
@all_option
@click.option("--history", is_flag=True, help="Also the landings that have ended.")
@json_option
def list_landings(project: str | None, everywhere: bool, history: bool) -> None:
    """List what is in the merge queue, first in line first."""
    states = None if history else _UNDER_WAY
    rows = projects.list_in_project(Client(), "/landings", project, everywhere, state=states)[::-1]
    output.listing(
        rows,
        {
            "task": "task_id",
            "state": lambda row: output.state(landing_word(row)),
            "onto": lambda row: f"{row['destination']}:{row['target']}",
            "title": "title",
            "note": lambda row: (row["reason"] or "").partition("\n")[0],
        },
        empty="The merge queue is empty.",
    )


@landing.command()
@click.argument("task_ids", metavar="[ID]...", nargs=-1)
@click.option("--done", is_flag=True, help="Every done task of the project that was never queued.")
@click.option("--failed", is_flag=True, help="Every done task whose last landing failed.")
@project_option
@landing_options
@yes_option
@json_option
def add(
    task_ids: tuple[str, ...],
    done: bool,
    failed: bool,
    project: str | None,
    yes: bool,
    **options: Any,
) -> None:
    """Queue several tasks at once, so that they are verified together."""
    client, ids = Client(), list(task_ids)
    if states := [state for state, wanted in (("none", done), ("failed", failed)) if wanted]:
        project_id = projects.chosen_project(client, project)
        found = client.get_all("/tasks", project=project_id, stage="done", landing=states)
        ids += [
            task["id"]
            for task in reversed(found)
            if "land" in task["actions"] and task["outcome"] in ("ready", "refused")
        ]
    if not ids:
        hint = "" if failed else " --failed takes those that were refused."
        raise InvalidInput(
            f"No done task waits to land.{hint}" if states else "Name tasks, or use --done."
        )
    agree_to_land(client, ids, yes=yes)
    queued = client.request("POST", "/landings", body={"task_ids": ids, **manner(**options)})
    told = f"Queued {output.count(len(queued), 'task')}. Follow them: dalang landing list"
    report(queued, told)


@landing.command()
@task_argument
@json_option
def log(task_id: str) -> None:
    """Print what setup and verify said in a task's latest landing."""
    client = Client()
    show_log(client, _latest(client, task_id)["id"])


@landing.command()
@task_argument
@json_option
def revert(task_id: str) -> None:
    """Take a landed task's work off its target again, through the queue."""
    client = Client()
    landed = _latest(client, task_id, state="landed")
    queued = client.post(route("landings", landed["reverts"] or landed["id"], "revert"))
    report(queued, "The revert is queued. Follow it: dalang landing list --history")


@landing.command()
@task_argument
@click.option("--conflict-run", is_flag=True, help="A fresh agent, as set in [conflict_run].")
@json_option
def repair(task_id: str, conflict_run: bool) -> None:
    """Send a task that conflicts or failed verify back to its agent."""
    how = {"by": "conflict-run" if conflict_run else "agent"}
    task = Client().request("POST", route("tasks", task_id, "repair"), body=how)
    report(task, f"Sent back. Follow it: dalang task wait {task['id']} --for landed")


@landing.command()
@project_option
@click.option("--task", "task_id", metavar="ID", help="This task's, over its project's.")
@click.option(
    "--auto",
    metavar="off|default-branch|BRANCH",
    help="Queue each task onto this when its agent first finishes it.",
)
@click.option("--destination", metavar="local|origin|pull-request")
@method_option
@delete_branch_option
@click.option("--repair", metavar="off|agent|conflict-run", help="Who fixes what does not land.")
@click.option("--reset", is_flag=True, help="Inherit everything that is not given here.")
@json_option
def policy(project: str | None, task_id: str | None, reset: bool, **given: Any) -> None:
    """Show or change how tasks land, and whether by themselves."""
    client = Client()
    owner = (
        ("tasks", task_id) if task_id else ("projects", projects.chosen_project(client, project))
    )
    path = route(*owner, "landing-policy")
    change: Json = dict.fromkeys(_POLICY) if reset else {}
    change |= {name: value for name, value in given.items() if value is not None}
    if (change.get("auto") or "off").lower() not in ("off", "default-branch"):
        change |= {"auto": "branch", "branch": change["auto"]}
    found = client.request("PATCH", path, body=change) if change else client.get(path)
    output.record(
        found,
        {
            "auto-merge": f"onto {found['branch']}" if found["auto"] == "branch" else found["auto"],
            "destination": found["destination"],
            "method": found["method"],
            "task's branch": "deleted" if found["delete_branch"] else "kept",
            "repair": found["repair"],
        },
    )


def _latest(client: Client, task_id: str, state: str | None = None) -> Json:
    rows: list[Json] = client.get("/landings", task_id=task_id, state=state, limit=1)
    if not rows:
        raise NotFound(f"Task {task_id} has {'not landed' if state else 'never been queued'}.")
    return rows[0]
