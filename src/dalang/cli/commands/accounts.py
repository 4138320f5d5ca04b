"""`dalang user` and `dalang token`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.options import completing, json_option, read_stdin
from dalang.cli.output import print_json, report, say
from dalang.core.errors import InvalidInput


@click.group()
def user() -> None:
    """Add and list the people who can sign in."""


@user.command("add")
@click.argument("email")
@click.option("--role", required=True, help="admin, user or client.")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@json_option
def add_user(email: str, role: str, password_stdin: bool, as_json: bool) -> None:
    """Add a person who signs in with a password."""
    if password_stdin:
        password = read_stdin()
    elif output.interactive():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        raise InvalidInput("There is no terminal to ask for a password on. Use --password-stdin.")
    added = Client().post("/users", email=email, role=role, password=password)
    report(added, as_json, f"Added {added['email']} as {added['role']}.")


@user.command("list")
@json_option
def list_users(as_json: bool) -> None:
    """List the users."""
    users = Client().get("/users")
    if as_json:
        return print_json(users)
    return output.table(
        users,
        {
            "id": lambda row: row["id"],
            "email": lambda row: row["email"],
            "role": lambda row: row["role"],
            "added": lambda row: output.ago(row["created_at"]),
        },
        empty="No users. You sign in with `dalang open`; `dalang user add` adds a password login.",
    )


@click.group()
def token() -> None:
    """Make and revoke API tokens."""


@token.command("add")
@click.argument("name")
@click.option("--user", "email", metavar="EMAIL", help="Act as this user, by default in full.")
@click.option("--can", multiple=True, metavar="CAP", help="A capability, such as tasks:read.")
@json_option
def add_token(name: str, email: str | None, can: tuple[str, ...], as_json: bool) -> None:
    """Make a token, and print it this once."""
    issued = Client().post("/tokens", name=name, user=email, capabilities=can)
    if as_json:
        return print_json(issued)
    say(f"Token {issued['id']} is shown only now. Use it as DALANG_TOKEN.", stderr=True)
    return click.echo(issued["token"])


@token.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    tokens = Client().get("/tokens")
    if as_json:
        return print_json(tokens)
    return output.table(
        tokens,
        {
            "id": lambda row: row["id"],
            "name": lambda row: row["name"],
            "can": lambda row: " ".join(row["capabilities"] or ["all that its user can"]),
            "made": lambda row: output.ago(row["created_at"]),
        },
        empty="No tokens. `dalang token add NAME --can tasks:read` makes one.",
    )


@token.command()
@click.argument("token_id", metavar="ID", shell_complete=completing("/tokens", "name"))
@json_option
def revoke(token_id: str, as_json: bool) -> None:
    """End a token at once."""
    revoked = Client().delete(route("tokens", token_id))
    report(revoked, as_json, f"Revoked {revoked['name']}.")
