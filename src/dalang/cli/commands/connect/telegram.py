"""`dalang telegram`."""

import os
import sys

import click

from dalang.cli import output
from dalang.cli.changes import persistently
from dalang.cli.client import Client
from dalang.cli.options import json_option, text_or_stdin
from dalang.cli.output import Json, print_json, report, wants_json


@click.group()
def telegram() -> None:
    """Answer questions, and talk to an operator, from Telegram."""


@telegram.command()
@json_option
def show() -> None:
    """Show how the bot is set up, and whether it is connected."""
    _show(Client().get("/telegram"))


def _show(found: Json) -> None:
    if wants_json():
        return print_json(found)
    bot = f"@{found['bot_name']}" if found["bot_name"] else "not connected yet"
    stranger = found["stranger"]
    return output.details(
        {
            "Bot": bot if found["bot_token"] else "none: dalang telegram set --bot-token",
            "Problem": (found["problem"] or "", "red"),
            "Warning": (found["warning"] or "", "yellow"),
            "Allowed users": ", ".join(map(str, found["allowed_user_ids"])) or "nobody",
            "Not allowed": stranger and f"{stranger['id']} ({stranger['name']}) wrote to the bot",
            "Questions go to": str(found["chat_id"] or "each allowed user"),
            "Operator": "set up" if found["agent_token"] else "none: it has no agent token",
            **{
                f"Chat {chat['id']}": f"run {chat['run_id']}, {chat['status']}"
                for chat in found["chats"]
                if chat["run_id"]
            },
            "Undelivered": "\n".join(
                f"{each['state']}: {each['problem']}" for each in found["undelivered"]
            ),
        }
    )


@telegram.command("set")
@click.option("--bot-token", is_flag=True, help="Ask for it, or read it from standard input.")
@click.option("--agent-token", is_flag=True, help="Likewise; after the bot's, if both are given.")
@click.option("--user", "users", type=int, metavar="ID", multiple=True, help="Replaces the list.")
@click.option("--chat", type=int, metavar="ID", help="Where questions go; 0 is to each user.")
@json_option
def change(bot_token: bool, agent_token: bool, users: tuple[int, ...], chat: int | None) -> None:
    """Set the tokens, the allowed users or the chat. It holds at once."""
    body: Json = {"allowed_user_ids": users or None, "chat_id": chat}
    for name, is_wanted in (("bot_token", bot_token), ("agent_token", agent_token)):
        if is_wanted:
            body[name] = _secret(name.replace("_", " "))
    _show(Client().request("PATCH", "/telegram", body=body))


def _secret(name: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(name.capitalize(), hide_input=True, err=True))
    if secret := sys.stdin.readline(1000).strip():
        return secret
    raise click.UsageError(f"Standard input has no {name}.")


@telegram.command()
@json_option
def off() -> None:
    """Forget both tokens."""
    _show(Client().request("PATCH", "/telegram", body={"bot_token": "", "agent_token": ""}))


@telegram.command()
@json_option
def test() -> None:
    """Check the bot's token, and send a line to where questions go."""
    tested = Client().post("/telegram/test")
    chats = ", ".join(map(str, tested["sent_to"])) or "nobody, since no user is allowed yet"
    report(tested, f"@{tested['bot_name']} works, and wrote to {chats}.")


@telegram.command()
@click.argument("text", callback=text_or_stdin)
@click.option("--choice", "choices", metavar="C", multiple=True, help="A button.")
@click.option("--more", is_flag=True, help="Another reply will follow.")
@json_option
def reply(text: str, choices: tuple[str, ...], more: bool) -> None:
    """For the operator: send a message to its chat."""
    said = {"text": text, "choices": choices, "more": more, "key": os.urandom(16).hex()}
    persistently(lambda: Client().post("/run/telegram/reply", **said))
    report({"queued": True}, "It is on its way.")


@telegram.command()
@click.option("--memory", metavar="TEXT", help="Lasting facts.")
@click.option("--summary", metavar="TEXT", help="Where the conversation stands.")
@json_option
def remember(memory: str | None, summary: str | None) -> None:
    """For the operator: replace what it is told after a restart."""
    persistently(lambda: Client().post("/run/telegram/remember", memory=memory, summary=summary))
    report({"saved": True}, "Saved.")
