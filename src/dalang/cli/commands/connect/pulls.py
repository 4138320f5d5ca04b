"""`dalang pr` and `dalang github`."""

from collections import Counter

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.consent import agree_to_land
from dalang.cli.options import (
    all_option,
    json_option,
    project_option,
    read_stdin,
    task_argument,
    text_or_stdin,
    yes_option,
)
from dalang.cli.output import Json, print_json, report, say, wants_json


@click.group()
def pr() -> None:
    """Land tasks through pull requests on GitHub."""


@pr.command("open")
@task_argument
@click.option("--base", metavar="BRANCH", help="[default: the policy's]")
@click.option("--title", "pull_title", metavar="T", help="[default: the commit message's subject]")
@click.option(
    "--body",
    "pull_body",
    metavar="T",
    callback=text_or_stdin,
    help="Its description; - reads stdin.",
)
@yes_option
@json_option
def open_pull(task_id: str, base: str | None, yes: bool, **wording: str | None) -> None:
    """Verify a done task, push it, and open its pull request."""
    how = {"destination": "pull-request", "target": base, **wording}
    agree_to_land(client := Client(), [task_id], yes=yes)
    task = client.request("POST", route("tasks", task_id, "land"), body=how)
    report(task, f"Queued. Follow it: dalang task wait {task['id']} --for landed")


@pr.command("list")
@project_option
@all_option
@click.option("--history", is_flag=True, help="Also those that were merged or closed.")
@json_option
def list_pulls(project: str | None, everywhere: bool, history: bool) -> None:
    """List the open pull requests."""
    rows = projects.list_in_project(Client(), "/pulls", project, everywhere, history=history)
    output.listing(
        rows,
        {
            "task": "task_id",
            "pr": lambda row: f"#{row['number']}",
            "state": _standing,
            "checks": _checks,
            "unsent": lambda row: str(row["unsent"] or ""),
            "title": "title",
        },
        empty="No pull request is open.",
    )


@pr.command()
@task_argument
@click.option("--refresh", is_flag=True, help="Ask GitHub first.")
@json_option
def show(task_id: str, refresh: bool) -> None:
    """Show a task's pull request, with its failures and comments."""
    client, path = Client(), route("tasks", task_id, "pull")
    pull = client.post(f"{path}/refresh") if refresh else client.get(path)
    if wants_json():
        return print_json(pull)
    output.details(
        {
            "pull request": f"#{pull['number']} {pull['title']}",
            "address": pull["url"],
            "state": _standing(pull),
            "checks": _checks(pull),
            "problem": pull["problem"],
            "not sent": pull["holdup"],
        }
    )
    for note in pull["notes"]:
        held = f" {note['held_because']}" if note["state"] == "held" else ""
        heading = f"{note['author']} {note['place'] or ''}".strip()
        say(("\n" + note["id"], "dim"), "  ", (heading, "bold"), f"  {note['state']}.{held}")
        say("\n".join(f"  | {line}" for line in note["text"].splitlines()))
    return None


@pr.command()
@task_argument
@click.argument("note_ids", metavar="[NOTE]...", nargs=-1)
@json_option
def forward(task_id: str, note_ids: tuple[str, ...]) -> None:
    """Send held comments to the agent, with all that is due."""
    pull = Client().post(route("tasks", task_id, "pull", "forward"), note_ids=note_ids)
    report(pull, "Sent to its agent.")


def _standing(pull: Json) -> str:
    verdict = pull["verdict"] if pull["state"] == "open" else None
    return str(verdict or pull["state"]).replace("_", " ")


def _checks(pull: Json) -> str:
    counts = Counter(check["state"] for check in pull["checks"])
    return ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))


@click.group()
def github() -> None:
    """Give Dalang a GitHub token."""


@github.command()
@click.option("--api-url", metavar="URL", help="For GitHub Enterprise: https://HOST/api/v3")
@json_option
def login(api_url: str | None) -> None:
    """Check and store a token, which is read from standard input or asked for."""
    token = (
        click.prompt("Token", hide_input=True, err=True) if output.interactive() else read_stdin()
    )
    body = {"token": token} | ({"api_url": api_url} if api_url else {})
    _report(Client().request("PUT", "/github", body=body))


@github.command()
@json_option
def status() -> None:
    """Show whose token Dalang has."""
    _report(Client().get("/github"))


@github.command()
@json_option
def logout() -> None:
    """Forget the token."""
    _report(Client().request("DELETE", "/github"))


def _report(login: Json) -> None:
    told = f"Logged in to {login['api_url']} as {login['user']}."
    report(login, told if login["user"] else "Dalang has no GitHub token.")
