"""What a person agrees to first: a repository's own commands, and landing with no test."""

from collections.abc import Iterable

from dalang.cli.client import Client, route
from dalang.cli.options import confirm
from dalang.cli.output import Json, interactive, say


def _show_unaccepted(project: Json) -> None:
    say(".dalang/project.toml has commands that Dalang would run on this machine:", stderr=True)
    for key, value in project["unaccepted"].items():
        command = ", ".join(value) if isinstance(value, list) else value or "(removed)"
        say((f"  {key}: ", "bold"), command.replace("\n", "\n    "), stderr=True)


def accept_commands(client: Client, project: Json, *, yes: bool) -> Json:
    if not project["unaccepted"]:
        return project
    _show_unaccepted(project)
    confirm("Accept these commands?", yes=yes)
    path = route("projects", project["id"], "accept")
    return dict(client.post(path, commands=project["unaccepted"]))


def agree_to_unverified(client: Client, project_id: str, *, yes: bool) -> None:
    """Asks if the project has no test command. With no terminal it goes ahead, for scripts."""
    if yes or not interactive():
        return
    project = client.get(route("projects", project_id))
    if not project["verify"]:
        say(
            f"{project['name']} has no verify command, so nothing would test the work. To set "
            f"one: dalang project set {project['id']} --verify CMD",
            stderr=True,
        )
        confirm("Land it unverified?", yes=False)


def agree_to_land(client: Client, task_ids: Iterable[str], *, yes: bool) -> None:
    """Asks once for each project in which one of these tasks would land unverified."""
    if yes or not interactive():
        return
    tasks = (client.get(route("tasks", task_id)) for task_id in task_ids)
    for project_id in sorted({task["project_id"] for task in tasks if not task["verify"]}):
        agree_to_unverified(client, project_id, yes=yes)
