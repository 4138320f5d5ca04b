"""`dalang subagent`."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import agent_option, completing, json_option, text_or_stdin, together
from dalang.cli.output import Json, print_json, report, wants_json

_CASE_SECONDS = 240
_NEXT_RUN = "Runs that start from now on get it so."

name_argument = click.argument(
    "name", shell_complete=completing("/subagents", "description", value="name")
)
project_option = click.option("--project", metavar="P", help="[default: the global ones]")


def _names(_: click.Context, __: click.Parameter, typed: str | None) -> list[str] | None:
    return None if typed is None else typed.replace(",", " ").split()


definition_options = together(
    click.option("--description", metavar="T", help="When its parent should use it."),
    click.option("--prompt", metavar="T", callback=text_or_stdin, help="- reads stdin."),
    click.option("--policy", type=click.Choice(("shared", "read-only", "isolated-worktree"))),
    click.option("--runtime", type=click.Choice(("any", "claude", "codex"))),
    click.option("--tools", metavar="A,B", callback=_names, help="Or '*', '' or default."),
    click.option("--mentions", metavar="A,B", callback=_names, help="Whom it may delegate to."),
    click.option("--model", metavar="M", help="Empty: its parent's."),
    click.option("--effort", metavar="E"),
    click.option("--max-turns", type=int, metavar="N", help="0: no cap."),
    click.option("--enable/--disable", "enabled", default=None),
)


def _changes(given: Json) -> Json:
    resets = {"tools": ["default"], "max_turns": 0}
    return {k: None if v == resets.get(k) else v for k, v in given.items() if v is not None}


def _scope(client: Client, project: str | None) -> Json:
    return {} if project is None else {"project": projects.chosen_project(client, project)}


@click.group()
def subagent() -> None:
    """Define the helpers that a run's agent can delegate to."""


@subagent.command("list")
@project_option
@json_option
def list_subagents(project: str | None) -> None:
    """List the subagents."""
    client = Client()
    rows = client.get("/subagents", **_scope(client, project))
    if wants_json():
        return print_json(rows)
    columns: dict[str, Callable[[Json], output.Span]] = {
        "name": lambda row: row["name"],
        "state": lambda row: ("on", "green") if row["enabled"] else ("off", "dim"),
        "policy": lambda row: row["policy"],
        "from": lambda row: row["origin"],
        "not for": lambda row: ", ".join(row["unavailable"]),
        "description": lambda row: row["description"],
    }
    return output.table(rows, columns, empty="")


@subagent.command()
@name_argument
@project_option
@json_option
def show(name: str, project: str | None) -> None:
    """Show one subagent."""
    client = Client()
    found = client.get(route("subagents", name), **_scope(client, project))
    if wants_json():
        return print_json(found)
    tools = "the default set" if found["tools"] is None else ", ".join(found["tools"]) or "none"
    plain = ("description", "policy", "runtime", "model", "effort", "max_turns", "origin")
    return output.details(
        {
            "Name": found["name"] + ("" if found["enabled"] else " (disabled)"),
            **{key.replace("_", " ").capitalize(): str(found[key] or "") for key in plain},
            "Tools": tools,
            "Mentions": ", ".join(found["mentions"]),
            "Unavailable": " ".join(found["unavailable"].values()),
            "Prompt": found["prompt"],
        }
    )


@subagent.command()
@click.argument("name")
@project_option
@definition_options
@json_option
def add(name: str, project: str | None, **given: Any) -> None:
    """Add a subagent. It needs a description and a prompt."""
    client, body = Client(), {"name": name, **_changes(given)}
    added = client.request("POST", "/subagents", body=body, query=_scope(client, project))
    report(added, f"Added {name}. Runs that start from now on can use it.")


@subagent.command("set")
@name_argument
@project_option
@definition_options
@json_option
def change(name: str, project: str | None, **given: Any) -> None:
    """Change a subagent, everywhere or for one project.

    With --project, a global one is copied there first.
    """
    client, path = Client(), route("subagents", name)
    changed = client.request("PATCH", path, body=_changes(given), query=_scope(client, project))
    report(changed, f"Changed {name}. {_NEXT_RUN}")


@subagent.command()
@name_argument
@project_option
@json_option
def remove(name: str, project: str | None) -> None:
    """Remove a subagent, or undo the changes to a built-in one."""
    client = Client()
    client.request("DELETE", route("subagents", name), query=_scope(client, project))
    report({"name": name}, f"Removed your definition of {name}.")


@subagent.command()
@project_option
@json_option
def catalog(project: str | None) -> None:
    """List the tools, models and efforts that a subagent can have."""
    client = Client()
    found = client.get("/subagent-catalog", **_scope(client, project))
    if wants_json():
        return print_json(found)
    models = {f"{m['name']} ({m['cli']})": ", ".join(m["efforts"]) or "-" for m in found["models"]}
    return output.details({"Tools": ", ".join(found["tools"]), **models})


@subagent.command()
@click.argument("name", required=False)
@project_option
@json_option
def metrics(name: str | None, project: str | None) -> None:
    """Show how often each subagent was used, and how that went."""
    client = Client()
    rows = client.get("/subagent-metrics", name=name, **_scope(client, project))
    keys = ("name", "cli", "model", "definition_hash", "invocations", "rated", "pending", "rework")
    _listing(rows, keys)


@subagent.command()
@click.argument("name", required=False)
@project_option
@json_option
def history(name: str | None, project: str | None) -> None:
    """List the latest invocations."""
    client = Client()
    rows = client.get("/subagent-invocations", name=name, **_scope(client, project))
    _listing(rows, ("id", "name", "task_id", "model", "rating"))


def _listing(rows: list[Json], keys: tuple[str, ...]) -> None:
    def cell(key: str) -> Callable[[Json], str]:
        return lambda row: "" if row[key] is None else str(row[key])

    if wants_json():
        return print_json(rows)
    columns = {key.partition("_")[0]: cell(key) for key in keys}
    return output.table(rows, columns, empty="No subagent has been used yet.")


@subagent.command()
@click.argument("invocation", metavar="ID")
@click.argument("rating", type=click.Choice(("useful", "rework")))
@json_option
def rate(invocation: str, rating: str) -> None:
    """Rate one invocation."""
    path = route("subagent-invocations", invocation, "rating")
    report(Client().request("PUT", path, body={"rating": rating}), f"Rated {rating}.")


@subagent.command("eval")
@click.argument("names", nargs=-1, metavar="[SUBAGENT|CASE]...")
@agent_option
@project_option
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="For the report.")
@json_option
def evaluate(
    names: tuple[str, ...], agent: str | None, project: str | None, out: Path | None
) -> None:
    """Score the built-in subagents on known cases. This calls your model."""
    client = Client(timeout=_CASE_SECONDS)
    cases = client.get("/subagent-evals")
    if unknown := set(names) - {case[key] for case in cases for key in ("id", "subagent")}:
        known = ", ".join(sorted({case["subagent"] for case in cases}))
        raise click.UsageError(f"There is no case for {min(unknown)!r}. Choose from: {known}.")
    file, results = _report_file(out), []
    how = {"agent": agent, **_scope(client, project)}
    for case in (c for c in cases if not names or {c["id"], c["subagent"]} & set(names)):
        result = client.request("POST", route("subagent-evals", case["id"]), body=how)
        results.append(result)
        file.write_text(json.dumps(results, indent=2))  # so that an interruption loses nothing
        missed = "; ".join(name for name, met in result["checks"].items() if not met)
        verdict = ("pass", "green") if result["passed"] else ("FAIL", "red")
        why = "" if result["passed"] else f": {result['problem'] or missed}"
        output.say(verdict, f" {case['subagent']}, {case['id']}{why}", stderr=True)
    passed = sum(result["passed"] for result in results)
    summary = {"passed": passed, "cases": results, "report": str(file)}
    report(summary, f"{passed} of {len(results)} passed. The report: {file}")
    sys.exit(passed < len(results))


def _report_file(out: Path | None) -> Path:
    folder = (out or Path(tempfile.gettempdir())).resolve()
    if out and projects.checkout_around(folder):
        raise click.UsageError(f"{folder} is in a git checkout. Choose a folder outside one.")
    folder.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix="dalang-eval-", dir=folder)) / "report.json"
