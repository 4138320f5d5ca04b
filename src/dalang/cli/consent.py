"""Commands from a repository's own file run only once the user has seen and accepted them."""

from dalang.cli.client import Client, route
from dalang.cli.options import confirm
from dalang.cli.output import Json, say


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
