"""`dalang lead`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route, speaks_as_run
from dalang.cli.options import (
    agent_option,
    all_option,
    completing,
    json_option,
    project_option,
    text_or_stdin,
)
from dalang.cli.output import Json, print_json, report, say, wants_json
from dalang.core.errors import DalangError, InvalidInput

_decision_argument = click.argument(
    "decision_id", metavar="ID", shell_complete=completing("/lead/decisions", "question")
)


@click.group()
def lead() -> None:
    """Let an agent answer your agents' questions, and overrule it."""


@lead.command()
@project_option
@click.option("--permissions", is_flag=True, help="It may also allow or deny permission prompts.")
@click.option("--land", is_flag=True, help="It may also land complete tasks.")
@agent_option
@click.option("--model", metavar="M", help="The lead's model, in every project.")
@click.option("--effort", metavar="E", help="The lead's effort, in every project.")
@json_option
def on(project: str | None, permissions: bool, land: bool, **choice: str | None) -> None:
    """Switch the lead on for a project."""
    client = Client()
    project_id = projects.chosen_project(client, project)
    agents = [agent["name"] for agent in client.get("/agents")] if choice["agent"] else [None]
    if (choice["agent"] or None) not in agents:
        raise InvalidInput(f"There is no such agent. Choose one of {', '.join(map(str, agents))}.")
    for key, value in choice.items():
        if value is not None:
            _set(client, key, value)
    change = {"enabled": True, "permissions": permissions, "land": land}
    opt_in = client.request("PUT", route("projects", project_id, "lead"), body=change)
    if reason := client.get("/lead")["reason"]:
        output.warn(reason)
    report(opt_in, f"The lead is on for {project_id}. Its decisions: dalang lead trail")


@lead.command()
@project_option
@click.option("--all", "everywhere", is_flag=True, help="Use the switch for all projects instead.")
@json_option
def off(project: str | None, everywhere: bool) -> None:
    """Leave a project's questions to you again."""
    client = Client()
    if everywhere:
        return report(_set(client, "enabled", False), "The lead is off for all projects.")
    project_id = projects.chosen_project(client, project)
    opt_in = client.request("PUT", route("projects", project_id, "lead"), body={"enabled": False})
    return report(opt_in, f"The lead is off for {project_id}.")


@lead.command()
@json_option
def pause() -> None:
    """Stop it at once, everywhere. Verdicts that are under way change nothing."""
    report(_set(Client(), "paused", True), "Paused. To go on: dalang lead resume")


@lead.command()
@json_option
def resume() -> None:
    """Lift the pause."""
    report(_set(Client(), "paused", False), "The pause is lifted.")


@lead.command()
@json_option
def status() -> None:
    """Show whether it is on, with which agent, and for which projects."""
    found = Client().get("/lead")
    if wants_json():
        return print_json(found)

    def named(right: str) -> str:
        return ", ".join(p["project_id"] for p in found["projects"] if p["enabled"] and p[right])

    return output.details(
        {
            "state": found["reason"] or f"{found['deciding']} deciding, {found['waiting']} waiting",
            "agent": " ".join(filter(None, (found["agent"], found["model"], found["effort"]))),
            "projects": named("enabled") or "none",
            "may permit in": named("permissions"),
            "may land in": named("land"),
        }
    )


@lead.command()
@click.argument("question", callback=text_or_stdin)
@click.option("--option", "options", metavar="O", multiple=True, help="One to choose among.")
@click.option("--min", "min_choices", type=int, metavar="N", help="Options to choose at least.")
@click.option("--max", "max_choices", type=int, metavar="N", help="Options to choose at most.")
@click.option("--context", metavar="T", help="What the repository does not say.")
@click.option("--task", metavar="ID", help="Show it this task and its changes.")
@click.option("--chain", metavar="ID", help="Add to this open chain.")
@project_option
@json_option
def ask(project: str | None, **question: object) -> None:
    """Ask the lead and wait for its answer. This works inside a run too.

    It fails if there is no answer to use.
    """
    client = Client(timeout=None)
    if speaks_as_run():
        advice = client.post("/run/lead/ask", **question)
    else:
        project_id = projects.chosen_project(client, project)
        advice = client.post("/lead/ask", project=project_id, **question)
    if wants_json():
        print_json(advice)
    if advice["result"] != "decided":
        raise DalangError(f"The lead's verdict cannot be used. {advice['reason']}")
    if not wants_json():
        say(", ".join(advice["choices"]) or advice["decision"])
        say((f"{advice['reason']} (confidence: {advice['confidence']})", "dim"), stderr=True)


@lead.command()
@project_option
@json_option
def pulse(project: str | None) -> None:
    """Have it look now at failed and complete runs, overlaps and the backlog."""
    client = Client(timeout=None)
    made = client.post(route("projects", projects.chosen_project(client, project), "lead", "pulse"))
    _list(made, "Nothing needed a decision.")


@lead.command()
@project_option
@all_option
@json_option
def trail(project: str | None, everywhere: bool) -> None:
    """List its decisions, newest first."""
    rows = projects.list_in_project(Client(), "/lead/decisions", project, everywhere)
    _list(rows, "The lead has decided nothing yet.")


@lead.command()
@_decision_argument
@json_option
def show(decision_id: str) -> None:
    """Show a decision in full."""
    row = Client().get(route("lead", "decisions", decision_id))
    if wants_json():
        return print_json(row)
    options = (f"{n}. {option['label']}" for n, option in enumerate(row["options"], 1))
    overrides = (f"{_answer(o, o['text'])} ({o['by']}). {o['effect']}" for o in row["overrides"])
    return output.details(
        {
            "task": row["task_id"] and f"{row['task_id']} {row['title']}",
            "question": row["question"],
            "options": "\n".join(options),
            "chose": ", ".join(row["choices"]),
            **{key: row[key] for key in ("decision", "reason", "action", "confidence", "missing")},
            "references": "\n".join(row["references"]),
            "result": "\n".join([row["result"], *row["notes"]]),
            "overruled": "\n".join(overrides),
        }
    )


@lead.command()
@_decision_argument
@click.argument("text", required=False, callback=text_or_stdin)
@click.option("--choice", "choices", metavar="C", multiple=True, help="A number or a label.")
@click.option("--then", type=click.Choice(["revert", "follow-up"]), help="If its task has landed.")
@json_option
def override(
    decision_id: str, text: str | None, choices: tuple[str, ...], then: str | None
) -> None:
    """Replace a decision with yours, which goes to the run."""
    path = route("lead", "decisions", decision_id, "override")
    row = Client().post(path, choices=choices, text=text, then=then)
    report(row, row["overrides"][-1]["effect"])


@lead.command()
@click.argument("verb", type=click.Choice(["list", "open", "submit", "cancel"]))
@click.argument("chain_id", metavar="[ID]", required=False)
@project_option
@json_option
def chain(verb: str, chain_id: str | None, project: str | None) -> None:
    """List chains of questions, open one for `ask --chain`, or close one."""
    client = Client()
    if verb == "open":
        opened = client.post("/lead/chains", project=projects.chosen_project(client, project))
        report(opened, opened["id"])
    elif verb != "list":
        closed = client.post(route("lead", "chains", chain_id or "", verb))
        report(closed, f"Chain {closed['id']} is {closed['state']}.")
    elif wants_json():
        print_json(client.get_all("/lead/chains"))
    else:
        output.table(
            client.get_all("/lead/chains"),
            {
                "id": "id",
                "state": lambda row: output.state(row["state"]),
                "steps": lambda row: " ".join(step["id"] for step in row["decisions"]),
                "opened": lambda row: output.ago(row["created_at"]),
            },
            empty="There are no chains.",
        )


def _set(client: Client, key: str, value: object) -> Json:
    changed: Json = client.request("PUT", f"/settings/lead.{key}", body={"value": value})
    return changed


def _answer(row: Json, words: str) -> str:
    return ", ".join(row["choices"]) or " ".join(words.split())[:80]


def _list(rows: list[Json], empty: str) -> None:
    output.listing(
        rows,
        {
            "id": "id",
            "when": lambda row: output.ago(row["created_at"]),
            "question": lambda row: " ".join(row["question"].split())[:80],
            "answer": lambda row: _answer(row, row["decision"]),
            "result": lambda row: output.state("overruled" if row["overrides"] else row["result"]),
        },
        empty=empty,
    )
