"""`dalang task flow` and `dalang task stage`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.options import confirm, json_option, task_argument, yes_option
from dalang.cli.output import print_json, report, wants_json


@click.command()
@task_argument
@click.argument("flow")
@click.option("--preview", is_flag=True, help="Only show what it would become.")
@yes_option
@json_option
def flow(task_id: str, flow: str, preview: bool, yes: bool) -> None:
    """Change a task's flow to quick, feature, bug, audit, goal or help."""
    client, path = Client(), route("tasks", task_id, "flow")
    converted = client.get(path, flow=flow.lower())
    if preview and wants_json():
        return print_json(converted)
    if preview:
        dropped = {f"{name} (dropped)": text for name, text in converted["dropped"].items()}
        return output.details(converted["payload"] | {"priority": converted["priority"]} | dropped)
    if lost := converted["dropped"]:
        confirm(f"The {flow} flow has no {' or '.join(lost)}. Drop that text?", yes=yes)
    changed = client.post(path, flow=flow)
    phases = ", ".join(phase["name"] for phase in changed["phases"])
    return report(changed, f"Task {changed['id']} follows {changed['flow']}: {phases}.")


@click.command()
@task_argument
@click.argument("stage", type=click.Choice(["backlog", "planning", "executing"]))
@json_option
def stage(task_id: str, stage: str) -> None:
    """Move a task back, so that the phases from that stage on are open again."""
    moved = Client().post(route("tasks", task_id, "stage"), stage=stage)
    report(moved, f"Task {moved['id']} is back in {moved['stage']}.")


COMMANDS = [flow, stage]
