"""`dalang portal`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import all_option, json_option, project_option, text_or_stdin
from dalang.cli.output import Json, print_json, report, wants_json

_ADMIN = "/portal/admin"
_chat_argument = click.argument("chat_id", metavar="CHAT")


def _of_project(client: Client, project: str | None, *segments: str) -> str:
    return _ADMIN + projects.project_route(client, project, *segments)


def _of_chat(chat_id: str, *segments: str) -> str:
    return _ADMIN + route("chats", chat_id, *segments)


def _quotas(project: Json) -> str:
    return ", ".join(f"{q['used']} of {q['limit']} {q['kind']}s" for q in project["quotas"])


@click.group()
def portal() -> None:
    """Let clients follow a project, ask about it, and send draft PRDs."""


@portal.command()
@click.argument("email")
@project_option
@json_option
def grant(email: str, project: str | None) -> None:
    """Let a client see a project."""
    client = Client()
    granted = client.post(_of_project(client, project, "grants"), user=email)
    told = f"{email} can see {granted['name']}. `dalang portal status` says where they sign in."
    report(granted, told)


@portal.command()
@click.argument("email")
@project_option
@json_option
def revoke(email: str, project: str | None) -> None:
    """Take a project away from a client. Their chats stay for you to read."""
    client = Client()
    revoked = client.delete(_of_project(client, project, "grants", email))
    report(revoked, f"{email} no longer sees {revoked['name']}.")


@portal.command("list")
@json_option
def list_projects() -> None:
    """List the projects that have clients."""
    rows = [row for row in Client().get(f"{_ADMIN}/projects") if row["clients"]]
    output.listing(
        rows,
        {
            "project": "project_id",
            "clients": lambda row: ", ".join(row["clients"]),
            "this month": _quotas,
            "documents": lambda row: ", ".join(row["documents"]),
        },
        empty="No project has a client. See `dalang portal grant --help`.",
    )


@portal.command()
@json_option
def status() -> None:
    """Show where clients sign in, and whether they can chat."""
    found = Client().get(f"{_ADMIN}/status")
    if wants_json():
        return print_json(found)
    working = "on, in the sandbox" if found["sandboxed"] else "on, but no sandbox works here"
    return output.details({"address": found["url"], "chats": found["problem"] or working})


def _monthly(_: click.Context, option: click.Parameter, typed: str | None) -> Json:
    if typed and not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise click.BadParameter("Give a whole number, or '' for the usual one.")
    return {} if typed is None else {str(option.name): int(typed) if typed else None}


@portal.command("set")
@click.option(
    "--document",
    "documents",
    multiple=True,
    metavar="PATH",
    help="A Markdown file or folder that chats may read. Replaces the list; '' empties it.",
)
@click.option("--brainstorms", metavar="N", callback=_monthly, help="A month; '' is the usual.")
@click.option("--asks", metavar="N", callback=_monthly, help="Questions a month; '' is the usual.")
@project_option
@json_option
def set_terms(
    documents: tuple[str, ...], brainstorms: Json, asks: Json, project: str | None
) -> None:
    """Choose a project's shared documents and quotas."""
    client, change = Client(), brainstorms | asks
    if documents:
        change["documents"] = list(filter(None, documents))
    changed = client.request("PATCH", _of_project(client, project), body=change)
    shared = ", ".join(changed["documents"]) or "none"
    report(changed, f"This month: {_quotas(changed)}. Shared documents: {shared}.")


@portal.command("documents")
@project_option
@json_option
def list_documents(project: str | None) -> None:
    """Print all that a chat about a project can read."""
    client = Client()
    found = client.get(_of_project(client, project, "documents"))
    if wants_json():
        return print_json(found)
    texts = (f"==> {each['name']} <==\n{each['text'].rstrip()}" for each in found)
    return click.echo(output.printable("\n\n".join(texts)))


@portal.command()
@click.option(
    "--draft",
    type=click.Choice(["new", "accepted", "declined"]),
    help="Only brainstorms whose draft is in this state.",
)
@project_option
@all_option
@json_option
def chats(draft: str | None, project: str | None, everywhere: bool) -> None:
    """List clients' chats, newest first."""
    rows = projects.list_in_project(Client(), f"{_ADMIN}/chats", project, everywhere, draft=draft)
    output.listing(
        rows,
        {
            "id": "id",
            "project": "project_id",
            "client": "email",
            "kind": "kind",
            "draft": "draft_state",
            "title": "title",
        },
        empty="No chats.",
    )


@portal.command()
@_chat_argument
@json_option
def show(chat_id: str) -> None:
    """Print a chat and its draft."""
    chat = Client().get(_of_chat(chat_id))
    if wants_json():
        return print_json(chat)
    parts = []
    for each in chat["exchanges"]:
        parts.append(f"{chat['email']}: {each['message'] or '(Sent it to the team.)'}")
        if each["cause"]:
            parts.append(f"({each['state'].capitalize()}. {each['cause']})")
        if reply := each["withheld"] or (each["state"] == "answered" and each["reply"]):
            parts.append(f"{'Withheld' if each['withheld'] else 'Reply'}: {reply}")
    if draft := chat["draft"]:
        parts += [f"Draft ({draft['state']}):", f"# {draft['title']}", draft["body"]]
    return click.echo(output.printable("\n\n".join(parts)))


@portal.command()
@_chat_argument
@click.option("--title", metavar="T", help="Of the job. It names the PRD's file.")
@click.option("--notes", metavar="T", callback=text_or_stdin, help="Your words to the agent.")
@json_option
def accept(chat_id: str, title: str | None, notes: str | None) -> None:
    """Make a PRD job of a draft."""
    chat = Client().post(_of_chat(chat_id, "accept"), title=title, notes=notes)
    job = chat["task_id"]
    report(chat, f"It is the job {job}. Read it with `dalang task show {job}`, then start it.")


@portal.command()
@_chat_argument
@json_option
def decline(chat_id: str) -> None:
    """Turn a draft down. Its client sees that."""
    chat = Client().post(_of_chat(chat_id, "decline"))
    report(chat, f"Declined: {chat['title']}")
