"""`dalang assistant`: end users' personal agents."""

import json
import shutil
from pathlib import Path
from typing import Any

import click

import dalang
from dalang.cli import output
from dalang.cli.client import Client, Json, route
from dalang.cli.makers import maker
from dalang.cli.options import (
    completing,
    confirm,
    json_option,
    read_stdin,
    text_or_stdin,
    yes_option,
)
from dalang.cli.output import print_json, report, say, wants_json
from dalang.core.errors import InvalidInput
from dalang.core.home import write_private

_ASSISTANT = Path(dalang.__file__).parent / "assistant"
_SKILL = "dalang-jobseeker"

user_argument = click.argument(
    "email", shell_complete=completing("/assistants", "user_id", value="email")
)


@click.group()
def assistant() -> None:
    """Give end users a personal Hermes agent."""


@assistant.command()
@click.argument("email")
@click.option("--base-url", metavar="U", help="Their Hermes.  [default: HERMES_API_URL]")
@click.option("--api-key-stdin", is_flag=True, help="Read its key from standard input.")
@click.option("--vnc-url", metavar="U", help="Their websockify, as a browser reaches it.")
@click.option("--daily-quota", type=int, metavar="N", help="Applications a day.  [default: 5]")
@click.option("--max-quota", type=int, metavar="N", help="In 30 days.  [default: 150]")
@click.option("--daily-run/--no-daily-run", default=None, help="[default: on]")
@click.option("--user-id", metavar="ID", help="Add a host application's user, under its id.")
@click.option("--new-token", is_flag=True, help="Replace the machine's token.")
@click.option("--new-vnc-secret", is_flag=True, help="Replace the screen's secret.")
@json_option
def provision(api_key_stdin: bool, **fields: Any) -> None:
    """Set a user up. Doing it again changes only what you give."""
    api_key = read_stdin().strip() if api_key_stdin else None
    made = Client().post("/assistants", api_key=api_key, **fields)
    for warning in made["warnings"]:
        output.warn(warning)
    if wants_json():
        return print_json(made)
    output.details(
        {
            "User id": made["user_id"],
            "Their page": f"{made['gateway_url']}/assistant",
            "Next daily run": output.moment(made["next_run_at"]) or "off",
        }
    )
    say("Machine's token: ", made["internal_token"])
    if made["vnc_secret"]:
        say("VNC secret, shown only now: ", made["vnc_secret"])
    return say((f"`dalang assistant kit FOLDER --user {made['email']}` writes its skill.", "dim"))


@assistant.command("list")
@json_option
def list_assistants() -> None:
    """List the provisioned users."""
    rows = Client().get_all("/assistants")
    if wants_json():
        return print_json(rows)
    for warning in {warning for row in rows for warning in row["warnings"]}:
        output.warn(warning)
    return output.table(
        rows,
        {
            "id": "user_id",
            "email": "email",
            "state": lambda row: output.state(
                "working" if row["working"] else "failed" if row["last_error"] else "idle"
            ),
            "quota": lambda row: f"{row['daily_quota']} / {row['max_quota']}",
            "token by": maker,
            "next run": lambda row: output.moment(row["next_run_at"]) or "off",
        },
        empty="Nobody yet. `dalang assistant provision EMAIL` sets a user up.",
    )


@assistant.command()
@user_argument
@json_option
def check(email: str) -> None:
    """Test the connection to a user's Hermes."""
    result = Client().post(route("assistants", email, "check"))
    if wants_json() or result["ok"]:
        report(result, result["message"])
    if not result["ok"]:
        raise click.ClickException(result["message"])


@assistant.command()
@user_argument
@json_option
def run(email: str) -> None:
    """Start a user's daily run now."""
    report(Client().post(route("assistants", email, "daily-run")), "Started.")


@assistant.command()
@user_argument
@yes_option
@json_option
def remove(email: str, yes: bool) -> None:
    """Disconnect a user's machine. Their login, applications and files stay."""
    confirm(f"Remove the assistant of {email}?", yes=yes)
    report(Client().delete(route("assistants", email)), "Removed.")


@assistant.command("set")
@click.argument("key")
@click.argument("value", callback=text_or_stdin)
@json_option
def set_setting(key: str, value: str) -> None:
    """Change a setting of [assistant], such as scope_prompt or window_start. Blank resets it."""
    client, name = Client(), f"assistant.{key.replace('-', '_')}"
    default = next((s["default"] for s in client.get("/settings") if s["key"] == name), "")
    try:
        typed = value if isinstance(default, str) or not value else json.loads(value)
    except ValueError:
        raise InvalidInput(f"{name} takes a value such as {json.dumps(default)}.") from None
    body = {"value": typed if value else None}
    report(client.request("PUT", route("settings", name), body=body), f"Set {name}.")


@assistant.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--user", "email", metavar="EMAIL", help="Put this user's token into the skill.")
@json_option
def kit(folder: Path, email: str | None) -> None:
    """Write the skill for a user's Hermes, a plugin for websockify and a config for Centrifugo."""
    made = Client().post("/assistants", email=_provisioned(email)) if email else None
    compiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(_ASSISTANT / "jobseeker" / "kit", folder, ignore=compiled, dirs_exist_ok=True)
    shutil.copy(_ASSISTANT / "kit" / "dalang_screen.py", folder)
    if not (folder / "centrifugo.json").exists():
        shutil.copy(_ASSISTANT / "kit" / "centrifugo.json", folder)
    if made:
        settings = {"url": made["gateway_url"], "user_id": made["user_id"]}
        settings["token"] = made["internal_token"]
        write_private(folder / _SKILL / "dalang.json", json.dumps(settings, indent=2))
    written: Json = {"skill": folder / _SKILL, "centrifugo": folder / "centrifugo.json"}
    report(written, f"Copy {folder / _SKILL} into ~/.hermes/skills/ on the machine.")


def _provisioned(email: str) -> str:
    """Provisioning again shows the token, but must not be how someone is first provisioned."""
    return str(Client().request("PATCH", route("assistants", email), body={})["email"])
