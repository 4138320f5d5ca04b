"""`dalang usage` and `dalang budget`."""

from datetime import datetime

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import json_option
from dalang.cli.output import Json, print_json, report, wants_json

_GROUPINGS = ("day", "project", "task", "run", "agent", "model", "purpose")
_BAR = 20

project_option = click.option("--project", metavar="P", help="An id, name or path.")
task_option = click.option("--task", metavar="ID", help="A task's id.")


@click.group()
def usage() -> None:
    """See what agents use and cost, and how near their limits they are."""


@usage.command()
@click.option("--by", type=click.Choice(_GROUPINGS), help="[default: day, or model for one task]")
@click.option("--days", type=int, metavar="N", help="[default: 7, or all for one task or run]")
@project_option
@task_option
@click.option("--run", metavar="ID", help="A run's id.")
@json_option
def show(
    by: str | None,
    days: int | None,
    project: str | None,
    task: str | None,
    run: str | None,
) -> None:
    """Show tokens and estimated cost."""
    client, of_one = Client(), bool(task or run)
    by = by or ("model" if of_one else "day")
    found = client.get(
        "/usage",
        by=by,
        days=7 if days is None and not of_one else days,
        project=project and projects.chosen_project(client, project),
        task=task,
        run=run,
    )
    if wants_json():
        return print_json(found)
    if not (found["total"]["tokens"] or found["total"]["uncounted_turns"]):
        return output.say(("No use is recorded for that.", "dim"))
    most = max(group["usd"] or 0 for group in found["groups"]) or 1
    output.table(
        [*found["groups"], found["total"]],
        {
            by: lambda row: row.get("label") or ("Total", "bold"),
            "input": lambda row: _count(row, "input_tokens", "cache_write_tokens"),
            "cached": lambda row: _count(row, "cache_read_tokens"),
            "output": lambda row: _count(row, "output_tokens"),
            "estimate": _dollars,
            "": lambda row: "▇" * round(_BAR * (row["usd"] or 0) / most) if "key" in row else "",
        },
        empty="",
    )
    if models := ", ".join(found["unpriced_models"]):
        output.warn(f"No price is known for {models}. Add it to usage.prices in config.toml.")
    return None


@usage.command()
@json_option
def limits() -> None:
    """Show how much of its plan each agent has used."""
    rows = Client().get("/usage/limits")
    output.listing(
        rows,
        {
            "agent": "agent",
            "used": lambda row: "; ".join(map(_window, row["windows"])) or ("not reported", "dim"),
            "reported": lambda row: output.ago(row["reported_at"]) + " (stale)" * row["stale"],
            "held until": lambda row: row["held_until"] and (_clock(row["held_until"]), "yellow"),
            "fallback": "fallback",
        },
        empty="No agent reports limits.",
    )


@usage.command()
@click.argument("agent")
@json_option
def release(agent: str) -> None:
    """Stop waiting for an agent's usage limit to reset."""
    Client().request("POST", route("usage", "limits", agent, "release"))
    report({"agent": agent}, f"The runs of {agent} go on.")


@click.group()
def budget() -> None:
    """Pause tasks when they have cost enough."""


@budget.command("list")
@json_option
def list_budgets() -> None:
    """List the budgets, and how much of each is spent."""
    rows = Client().get("/budgets")
    output.listing(
        rows,
        {
            "for": "label",
            "per": "period",
            "budget": lambda row: f"${row['usd']:,.2f}",
            "spent": lambda row: (f"${row['spent']:,.2f}", "red" * (row["spent"] >= row["usd"])),
        },
        empty="There is no budget. Set one for each day with: dalang budget set USD",
    )


@budget.command("set")
@click.argument("usd", type=click.FloatRange(0, 1_000_000, min_open=True))
@project_option
@task_option
@click.option("--per", type=click.Choice(("day", "month", "total")), help="For a project.")
@json_option
def set_budget(usd: float, project: str | None, task: str | None, per: str | None) -> None:
    """Set the budget of a task, of a project, or else of each day."""
    if per and not project:
        raise click.UsageError("--per is for a project's budget. Add --project.")
    client = Client()
    if path := _path(client, project, task):
        found = client.request("PUT", path, body={"usd": usd} | ({"period": per} if per else {}))
    else:
        client.request("PUT", "/settings/usage.day_budget", body={"value": usd})
        found = client.get("/budgets")[0]
    period = "" if found["period"] == "total" else f" a {found['period']}"
    line = (
        f"{found['label']}: ${found['usd']:,.2f}{period}, of which ${found['spent']:,.2f} is spent."
    )
    report(found, line)


@budget.command()
@project_option
@task_option
@json_option
def remove(project: str | None, task: str | None) -> None:
    """Remove the budget of a task, of a project, or else of each day."""
    client = Client()
    if path := _path(client, project, task):
        client.request("DELETE", path)
    else:
        client.request("PUT", "/settings/usage.day_budget", body={"value": 0})
    report({"removed": True}, "The budget is removed.")


def _path(client: Client, project: str | None, task: str | None) -> str | None:
    if project is not None and task is not None:
        raise click.UsageError("Give --project or --task, not both.")
    if project is not None:
        return route("projects", projects.chosen_project(client, project), "budget")
    return None if task is None else route("tasks", task, "budget")


def _count(cost: Json, *kinds: str) -> str:
    known = f"{sum(cost[kind] for kind in kinds):,}"
    if not cost["uncounted_turns"]:
        return known
    return f"{known} + unknown" if cost["tokens"] else "unknown"


def _dollars(cost: Json) -> str:
    if cost["usd"] is None:
        return "unpriced" if cost["tokens"] else "unknown"
    amount = "<$0.01" if 0 < cost["usd"] < 0.005 else f"${cost['usd']:,.2f}"
    return amount + " + unpriced" * bool(cost["unpriced_tokens"] or cost["unpriced_turns"])


def _clock(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%a %H:%M}"


def _window(window: Json) -> str:
    resets = f", resets {_clock(window['resets_at'])}" if window["resets_at"] else ""
    return f"{window['used_percent']:.0f}% of {window['label']}{resets}"
