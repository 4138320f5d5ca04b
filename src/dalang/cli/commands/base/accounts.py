"""`dalang user`, `dalang session` and `dalang token`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.makers import maker
from dalang.cli.options import completing, confirm, json_option, read_stdin, yes_option
from dalang.cli.output import Json, Span, print_json, report, say, wants_json
from dalang.core.errors import InvalidInput

_SWITCH = "tokens.enabled"
user_argument = click.argument("email", shell_complete=completing("/users", "role", value="email"))
password_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return read_stdin()
    if not output.interactive():
        raise InvalidInput("There is no terminal to ask for a password on. Use --password-stdin.")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@click.group()
def user() -> None:
    """Manage the people who can sign in."""


@user.command("add")
@click.argument("email")
@click.option("--role", required=True, help="admin, user or client.")
@password_option
@json_option
def add_user(email: str, role: str, password_stdin: bool) -> None:
    """Add a person who signs in with a password."""
    added = Client().post("/users", email=email, role=role, password=_password(password_stdin))
    report(added, f"Added {added['email']} as {added['role']}.")


@user.command("list")
@json_option
def list_users() -> None:
    """List the users."""
    users = Client().get("/users")
    output.listing(
        users,
        {
            "id": "id",
            "email": "email",
            "role": "role",
            "state": lambda row: ("disabled", "yellow") if row["disabled"] else "enabled",
            "added": lambda row: output.ago(row["created_at"]),
        },
        empty="No users. You sign in with `dalang open`; `dalang user add` adds a password login.",
    )


def _change(email: str, **change: object) -> Json:
    changed: Json = Client().request("PATCH", route("users", email), body=change)
    return changed


@user.command("edit")
@user_argument
@click.option("--role", required=True, help="admin, user or client.")
@json_option
def edit_user(email: str, role: str) -> None:
    """Give someone another role."""
    changed = _change(email, role=role)
    report(changed, f"{changed['email']} has the role {changed['role']}.")


@user.command()
@user_argument
@password_option
@json_option
def password(email: str, password_stdin: bool) -> None:
    """Set someone's password, and sign them out."""
    changed = _change(email, password=_password(password_stdin))
    report(changed, f"{changed['email']} has a new password, and is signed out.")


@user.command()
@user_argument
@json_option
def disable(email: str) -> None:
    """Sign someone out, and stop their tokens and all that they made."""
    changed = _change(email, disabled=True)
    report(changed, f"Disabled. To undo: dalang user enable {changed['email']}")


@user.command()
@user_argument
@json_option
def enable(email: str) -> None:
    """Let someone sign in again."""
    changed = _change(email, disabled=False)
    report(changed, f"{changed['email']} can sign in, and their tokens work.")


@user.command()
@user_argument
@yes_option
@json_option
def remove(email: str, yes: bool) -> None:
    """Remove someone for good.

    Their tokens, assistant, uploads and job applications go too. The tokens, webhooks,
    invitations and grants that they made stop.
    """
    confirm(
        f"Remove {email}, with their assistant, uploads and job applications, and stop every "
        "token, webhook, invitation and grant that they made?",
        yes=yes,
    )
    removed = Client().delete(route("users", email))
    report(removed, f"Removed {removed['email']}.")


@click.group()
def session() -> None:
    """See and end the browsers' logins."""


@session.command("list")
@json_option
def list_sessions() -> None:
    """List the browsers that are signed in."""
    sessions = Client().get_all("/sessions")
    output.listing(
        sessions,
        {
            "id": "id",
            "who": lambda row: row["email"] or "owner",
            "from": "address",
            "opened": lambda row: output.ago(row["created_at"]),
            "used": lambda row: output.ago(row["last_used_at"]),
        },
        empty="No browser is signed in.",
    )


@session.command()
@click.argument("session_id", metavar="ID", shell_complete=completing("/sessions", "email"))
@json_option
def end(session_id: str) -> None:
    """Sign one browser out."""
    ended = Client().delete(route("sessions", session_id))
    report(ended, f"Ended a session of {ended['email'] or 'the owner'}.")


@click.group()
def token() -> None:
    """Make and revoke API tokens."""


@token.command("add")
@click.argument("name")
@click.option("--user", "email", metavar="EMAIL", help="Act as this user, by default in full.")
@click.option(
    "--can",
    multiple=True,
    metavar="CAP",
    shell_complete=completing("/capabilities", "description", value="name"),
    help="One of `token capabilities`, such as tasks:read. Repeatable.",
)
@click.option("--days", type=float, metavar="N", help="It expires after this long.")
@json_option
def add_token(name: str, email: str | None, can: tuple[str, ...], days: float | None) -> None:
    """Make a token, and print it this once."""
    issued = Client().post("/tokens", name=name, user=email, capabilities=can, days=days)
    if wants_json():
        return print_json(issued)
    say(f"Token {issued['id']} is shown only now. Use it as DALANG_TOKEN.", stderr=True)
    return click.echo(issued["token"])


def _expiry(token: Json) -> Span:
    return ("expired", "yellow") if token["expired"] else (token["expires_at"] or "never")[:10]


@token.command("list")
@json_option
def list_tokens() -> None:
    """List the tokens, without their secrets."""
    tokens = Client().get("/tokens")
    if wants_json():
        return print_json(tokens)
    if not next(row["value"] for row in Client().get("/settings") if row["key"] == _SWITCH):
        say(("Tokens are switched off, so none works. `dalang token on` undoes that.", "yellow"))
    return output.table(
        tokens,
        {
            "id": "id",
            "name": "name",
            "can": lambda row: " ".join(row["capabilities"] or [f"all that {row['email']} can"]),
            "made by": maker,
            "used": lambda row: output.ago(row["last_used_at"]) or "never",
            "expires": _expiry,
        },
        empty="No tokens. `dalang token add NAME --can tasks:read` makes one.",
    )


@token.command()
@click.argument("token_id", metavar="ID", shell_complete=completing("/tokens", "name"))
@json_option
def revoke(token_id: str) -> None:
    """End a token at once, and all that was made with it."""
    revoked = Client().delete(route("tokens", token_id))
    report(revoked, f"Revoked {revoked['name']}.")


@token.command()
@json_option
def capabilities() -> None:
    """List what a token can be given."""
    known = Client().get("/capabilities")
    output.listing(
        known,
        {
            "name": lambda row: (row["name"], "red" if row["danger"] else ""),
            "allows": lambda row: ("Dangerous. " if row["danger"] else "") + row["description"],
        },
        empty="",
    )


def _switch(enabled: bool) -> Json:
    setting: Json = Client().request("PUT", route("settings", _SWITCH), body={"value": enabled})
    return setting


@token.command()
@json_option
def off() -> None:
    """Stop every token from working, without revoking any."""
    report(_switch(False), "No token works now. To undo: dalang token on")


@token.command()
@json_option
def on() -> None:
    """Let the tokens work again."""
    report(_switch(True), "Tokens work again.")
