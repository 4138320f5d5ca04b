"""Read a task as the API gives it: where it stands, and whether waiting for it is over."""

from typing import Literal

from dalang.cli.output import Json

Goal = Literal["done", "landed"]


def standing(task: Json) -> str:
    """The one word that says most."""
    if task["landing"] and task["landing"]["repairing"]:
        return "repairing"
    if task["stage"] == "done":
        return str(task["landing"]["state"]) if task["landing"] else "done"
    if task["attempts"] and task["attempts"]["state"] != "closed":
        return str(task["attempts"]["state"])
    if task["machine"] and task["stage"] != "cancelled":
        return f"on {task['machine']}"
    if task["stage"] == "backlog" and not task["approved"]:
        return "unapproved"
    if task["stage"] == "cancelled" or not task["run"]:
        return str(task["stage"])
    if task["problem"]:
        return "failed"
    return "finishing" if task["finishing"] else str(task["run"]["status"])


def reached(task: Json, goal: Goal) -> bool:
    if goal == "landed":
        return standing(task) == "landed"
    return task["stage"] == "done" and not task["finishing"] and not task["problem"]


def failure(task: Json, goal: Goal) -> str | None:
    """Why the goal will not be reached unless someone steps in, and how they can."""
    name, run, landing = f"Task {task['id']}", task["run"], task["landing"]
    if reached(task, goal):
        return None
    if task["deleted_at"]:
        return f"{name} was deleted."
    if task["stage"] == "cancelled":
        return f"{name} was cancelled."
    if (result := task["result"]) and result["exit_code"] and task["stage"] != "done":
        return f"The run of task {task['id']} failed on {task['machine']}."
    if task["problem"]:
        return f"The work of task {task['id']} could not be committed. {task['problem']}"
    if task["stage"] == "done":
        if not landing or landing["state"] not in ("failed", "conflict", "reverted"):
            return None
        if landing["repairing"]:
            return None
        if task["machine"]:
            return f"{name} did not land on {task['machine']}. {landing['reason']}"
        reachable = run and run["status"] not in ("exited", "failed")
        tell = f"Tell the agent:  dalang run send {task['run_id']} '...'\n" if reachable else ""
        if landing["repairable"] and landing["state"] == "failed":
            tell = f"Send it back:    dalang landing repair {task['id']}\n{tell}"
        own = (
            f"Other tests:     dalang task edit {task['id']} --verify CMD\n"
            if task["verify"]
            else ""
        )
        return (
            f"{name} did not land. {landing['reason']}\n"
            f"Its work is kept in {task['worktree'] or task['branch']}\n"
            f"{tell}{own}After a fix:     dalang task land {task['id']}"
        )
    if standing(task) == "ranked":
        return f"{name} waits for you to pick an attempt: dalang attempt list {task['id']}"
    if standing(task) in ("failed", "exited"):
        return (
            f"The run of task {task['id']} ended unfinished. {run['detail'] or ''}\n"
            f"Its work is kept. To go on: dalang task start {task['id']}"
        )
    return None
