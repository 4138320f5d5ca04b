"""The manual and the command tree must name the same commands and options."""

import re
from collections.abc import Iterator
from pathlib import Path

import click

from dalang.cli.tree import dalang

DOCS = Path(__file__).parents[2] / "docs"


def leaves(command: click.Command, name: str = "") -> Iterator[tuple[str, click.Command]]:
    if not isinstance(command, click.Group):
        yield name.strip(), command
        return
    context = click.Context(command)
    for child in command.list_commands(context):
        yield from leaves(command.get_command(context, child), f"{name} {child}")


def documented(page: str, prefix: str = "") -> dict[str, set[str]]:
    text = (DOCS / page).read_text()
    for paragraph, group in re.findall(
        r"^(The (settings|choices|fields) are.*?)\n\n", text, re.M | re.S
    ):
        text = text.replace(f"[{group}]", paragraph.replace("\n", " "))
    rows = re.findall(r"^\| `([a-z][a-z-]*(?: [a-z][a-z-]*(?=[ `]))?)(.*?)` \|", text, re.M)
    return {prefix + name: set(re.findall(r"--[a-z-]+", usage)) for name, usage in rows}


def test_every_command_and_option_is_documented_and_nothing_else() -> None:
    actual = {
        name: {
            max(option.opts, key=len)
            for option in command.params
            if isinstance(option, click.Option) and not option.hidden
        }
        for name, command in leaves(dalang)
    }
    assert [name for name in actual if "--json" not in actual[name]] == ["serve", "completion"]
    manual = documented("cli.md") | documented("checkpoints.md", "checkpoint ")
    assert manual == {name: options - {"--json"} for name, options in actual.items()}
