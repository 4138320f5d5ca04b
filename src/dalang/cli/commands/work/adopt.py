"""`dalang adopt`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.commands.work.do import ready_project
from dalang.cli.options import agent_option, json_option, project_option, text_or_stdin, yes_option
from dalang.cli.output import report, some, warn
from dalang.cli.titles import title_and_body


@click.command()
@click.argument("text", required=False, callback=text_or_stdin)
@click.option(
    "--continue", "-c", "latest", is_flag=True, help="With your latest conversation here."
)
@click.option("--conversation", metavar="ID", help="With this one of your conversations.")
@click.option("--list", "lists", is_flag=True, help="Only list your conversations here.")
@click.option("--start/--no-start", default=True, help="--no-start leaves it in the backlog.")
@agent_option
@project_option
@yes_option
@json_option
def adopt(
    text: str | None,
    latest: bool,
    conversation: str | None,
    lists: bool,
    project: str | None,
    yes: bool,
    **how: object,
) -> None:
    """Make a task of a copy of your uncommitted changes.

    TEXT says what is left to do. The agent can go on in a copy of your own Claude Code or Codex
    conversation. Your checkout and your conversation stay as they are.
    """
    title, body = title_and_body(text) if text else (None, None)
    client = Client()
    project_id = ready_project(client, project, None, yes=yes)["id"]
    path = route("projects", project_id, "adoption")
    checkout = projects.own_checkout(client, project_id)
    if lists:
        return output.listing(
            client.get(f"{path}/conversations", checkout=checkout),
            {
                "id": "id",
                "agent": "agent",
                "last used": lambda row: output.ago(row["last_used"]),
                "opening": "opening",
            },
            empty="You have had no conversation with Claude Code or Codex here.",
        )
    conversation = conversation or ("latest" if latest else None)
    task = client.post(
        path, checkout=checkout, title=title, body=body, conversation=conversation, **how
    )
    if task["left_out"]:
        warn(f"Not adopted: {some(task['left_out'])}.")
    copied = f"a copy of your changes to {some(task['files'])}" if task["files"] else "no changes"
    yours = "\nYour own copy stays. Its landing waits until you stash that: git stash -u"
    return report(
        task,
        f"Task {task['id']} begins on {task['base_branch']} with {copied}.\n"
        f"Next: dalang task {'wait' if task['run'] else 'start'} {task['id']}",
        yours if task["files"] else "",
    )
