"""`dalang webhook`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.makers import maker
from dalang.cli.options import completing, json_option, together
from dalang.cli.output import Json, print_json, report, say, state, wants_json
from dalang.core.errors import DalangError

id_argument = click.argument(
    "webhook_id", metavar="ID", shell_complete=completing("/webhooks", "url")
)
webhook_options = together(
    click.option("--event", "events", metavar="E", multiple=True, help="Such as 'task.*'."),
    click.option("--allow", metavar="RANGE", multiple=True, help="A private address it is at."),
)


@click.group()
def webhook() -> None:
    """Post signed events to your own programs."""


@webhook.command()
@click.argument("url")
@webhook_options
@click.option("--project", metavar="P", help="Only this project's events.")
@json_option
def add(url: str, events: tuple[str, ...], allow: tuple[str, ...], project: str | None) -> None:
    """Add a webhook, and print its secret this once."""
    client = Client()
    project_id = project and projects.chosen_project(client, project)
    fields = {"events": events, "allowed_networks": allow, "project": project_id}
    _show_secret(client.post("/webhooks", url=url, **fields))


@webhook.command()
@id_argument
@json_option
def rekey(webhook_id: str) -> None:
    """Replace a webhook's secret, and print the new one this once."""
    _show_secret(Client().post(route("webhooks", webhook_id, "secret")))


def _show_secret(found: Json) -> None:
    if wants_json():
        return print_json(found)
    hint = f"Then try it: dalang webhook test {found['id']}"
    say(f"Give this secret to the receiver; it is shown only now. {hint}", stderr=True)
    return click.echo(found["secret"])


@webhook.command("set")
@id_argument
@click.option("--url")
@webhook_options
@click.option("--on/--off", "enabled", default=None, help="While it is off, its events wait.")
@json_option
def change(
    webhook_id: str,
    url: str | None,
    events: tuple[str, ...],
    allow: tuple[str, ...],
    enabled: bool | None,
) -> None:
    """Change a webhook. --event and --allow replace their lists; '' empties one."""
    lists = {"events": events, "allowed_networks": allow}
    fields = {name: list(filter(None, given)) for name, given in lists.items() if given}
    body = {"url": url, "enabled": enabled, **fields}
    found = Client().request("PATCH", route("webhooks", webhook_id), body=body)
    report(found, f"Changed webhook {found['id']}.")


@webhook.command("list")
@json_option
def list_webhooks() -> None:
    """List the webhooks."""
    rows = Client().get("/webhooks")
    output.listing(
        rows,
        {
            "id": "id",
            "state": lambda row: "on" if row["enabled"] and not row["stopped"] else ("off", "dim"),
            "url": "url",
            "events": lambda row: ", ".join(row["events"]) or "all",
            "made by": maker,
            "pending": lambda row: str(row["pending"] or ""),
            "problem": lambda row: row["last"] and row["last"]["problem"],
        },
        empty="No webhooks. Add one: dalang webhook add URL",
    )


@webhook.command()
@json_option
def events() -> None:
    """List the events that can be sent."""
    rows = Client().get("/webhook-events")
    output.listing(
        rows,
        {
            "event": "type",
            "when": "description",
            "fields": lambda row: ", ".join(row["fields"]),
        },
        empty="",
    )


@webhook.command()
@id_argument
@json_option
def test(webhook_id: str) -> None:
    """Send a test event. Fails if it does not arrive."""
    sent = Client().post(route("webhooks", webhook_id, "test"))
    if wants_json() or not sent["problem"]:
        report(sent, f"It answered {sent['status']}.")
    if sent["problem"]:
        raise DalangError(sent["problem"])


@webhook.command()
@id_argument
@click.option("--state", "wanted", metavar="S", help="pending, delivered or failed.")
@json_option
def history(webhook_id: str, wanted: str | None) -> None:
    """List a webhook's latest deliveries."""
    rows = Client().get(route("webhooks", webhook_id, "deliveries"), state=wanted)
    output.listing(
        rows,
        {
            "id": "id",
            "when": lambda row: output.ago(row["created_at"]),
            "event": "type",
            "state": lambda row: state(row["state"]),
            "tries": lambda row: str(row["attempts"]),
            "problem": "problem",
        },
        empty="No such deliveries.",
    )


@webhook.command()
@click.argument("delivery_id", metavar="DELIVERY")
@json_option
def redeliver(delivery_id: str) -> None:
    """Send a delivery again, with the same id and body."""
    found = Client().post(route("webhook-deliveries", delivery_id, "redeliver"))
    report(found, f"Queued. See: dalang webhook history {found['webhook_id']}")


@webhook.command()
@id_argument
@json_option
def delete(webhook_id: str) -> None:
    """Delete a webhook, with its history and what it has yet to send."""
    found = Client().delete(route("webhooks", webhook_id))
    report(found, f"Deleted webhook {found['id']}.")
