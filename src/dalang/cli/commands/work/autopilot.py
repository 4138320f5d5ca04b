"""`dalang autopilot`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import all_option, json_option, project_option
from dalang.cli.output import Json, count, print_json, report, say, wants_json
from dalang.cli.shells import offer_shell


@click.group()
def autopilot() -> None:
    """Let Dalang work through a project's backlog by itself."""


@autopilot.command()
@project_option
@click.option("--max", "max_runs", type=int, metavar="N", help="Live runs in this project at most.")
@click.option("--land", is_flag=True, help="Land each task once it is done and passes.")
@json_option
def on(project: str | None, max_runs: int | None, land: bool) -> None:
    """Start the backlog's tasks as places come free.

    After `off --all`, the other projects stay off.
    """
    client = Client()
    project_id = projects.chosen_project(client, project)
    offer_shell(client, project_id)
    pilot = _put(client, project_id, {"enabled": True, "max_runs": max_runs, "land": land})
    found = client.get(route("projects", project_id))
    if found.get("uncommitted"):
        output.warn(found["uncommitted"])
    if land and not found["verify"]:
        output.warn(
            "Only tested work lands by itself, and this project has no test command. Set one "
            "with: dalang project set --verify CMD"
        )
    report(pilot, f"Autopilot is on for {project_id}. What waits: dalang autopilot list")


@autopilot.command()
@project_option
@click.option("--all", "everywhere", is_flag=True, help="Use the switch for all projects instead.")
@json_option
def off(project: str | None, everywhere: bool) -> None:
    """Start and land nothing more. Live runs go on."""
    client = Client()
    if everywhere:
        changed = client.request("PUT", "/settings/autopilot.enabled", body={"value": False})
        report(changed, "Autopilot is off for all projects.")
    else:
        project_id = projects.chosen_project(client, project)
        pilot = _put(client, project_id, {"enabled": False})
        report(pilot, f"Autopilot is off for {project_id}.")


@autopilot.command()
@json_option
def pause() -> None:
    """Stop all automation: autopilot, cron, the lead, auto-merge and repairs."""
    changed = Client().request("PUT", "/settings/automation.paused", body={"value": True})
    report(changed, "Nothing starts or lands by itself now. Live runs go on.")


@autopilot.command()
@json_option
def resume() -> None:
    """Let automation go on after a pause."""
    changed = Client().request("PUT", "/settings/automation.paused", body={"value": False})
    report(changed, "Automation goes on.")


@autopilot.command("list")
@project_option
@all_option
@json_option
def list_queue(project: str | None, everywhere: bool) -> None:
    """List the tasks that autopilot has yet to start, and why."""
    rows = projects.list_in_project(Client(), "/autopilot/queue", project, everywhere)
    output.listing(
        rows,
        {
            "id": "id",
            "priority": "priority",
            "title": "title",
            "waits because": "reason",
        },
        empty="Nothing waits: the backlog is empty, or autopilot is off for the project.",
    )


@autopilot.command()
@click.option("--project", metavar="P", help="Only this project.")
@click.option("--hours", type=float, default=24, show_default=True, help="How far to look back.")
@json_option
def summary(project: str | None, hours: float) -> None:
    """Say what landed, what it cost, and what needs you."""
    client = Client()
    project_id = project and projects.chosen_project(client, project)
    found = client.get("/summary", project=project_id, hours=hours)
    if wants_json():
        return print_json(found)
    say((found["headline"], "bold"))
    for call in [*found["needs_you"], *found["ready"]]:
        held = f" It holds up {count(call['holds_up'], 'task')}." if call["holds_up"] else ""
        name = (call["task_id"] or call["run_id"], "dim")
        say((f"  {call['need']:11}", "yellow"), name, f"  {call['title']}: {call['detail']}{held}")
    for each in found["landed"]:
        remark = " (flaky)" if each["flaky"] else "" if each["verified"] else " (unverified)"
        say(("  landed     ", "green"), (each["task_id"], "dim"), f"  {each['title']}{remark}")
    decided = f" The lead made {count(found['decisions'], 'decision')}." * bool(found["decisions"])
    return say(f"{found['working']} at work, {found['backlog']} in the backlog.{decided}")


def _put(client: Client, project_id: str, change: Json) -> Json:
    pilot: Json = client.request("PUT", route("projects", project_id, "autopilot"), body=change)
    return pilot
