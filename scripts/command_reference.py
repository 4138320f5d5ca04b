"""Rewrite docs/reference/commands.md from the commands' own definitions."""

from collections.abc import Iterator
from pathlib import Path

import click

from dalang.cli.tree import SECTIONS, dalang

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "commands.md"
_HEAD = """\
# Commands

<!-- Written by scripts/command_reference.py. Change a command's help, not this page. -->

`dalang --help` lists the everyday commands, and `dalang --help-all` all of them.
`dalang COMMAND --help` explains each option. [The command line](cli.md) has what they all share.
"""


def leaves(command: click.Command, name: str = "") -> Iterator[tuple[str, click.Command]]:
    if not isinstance(command, click.Group):
        yield name.strip(), command
        return
    context = click.Context(command)
    for child in command.list_commands(context):
        yield from leaves(command.get_command(context, child), f"{name} {child}")


def _option(option: click.Option, context: click.Context) -> str:
    words = "/".join([max(option.opts, key=len), *option.secondary_opts])
    if not option.is_flag:
        words += f" {option.make_metavar(context).strip('[]')}"
    return (words if option.required else f"[{words}]") + ("..." if option.multiple else "")


def _row(name: str, command: click.Command) -> str:
    context, usage = click.Context(command), [name]
    for argument in command.params:
        usage += argument.get_usage_pieces(context)
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden and "--json" not in option.opts:
            usage.append(_option(option, context))
    cells = f"`{' '.join(usage)}`", " ".join((command.help or "").replace("\b", "").split())
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference() -> str:
    lines, everything = [_HEAD], list(leaves(dalang))
    for title, names in SECTIONS.items():
        lines += [f"## {title}", "", "| Command | What it does |", "|-|-|"]
        lines += [_row(*leaf) for leaf in everything if leaf[0].split()[0] in names]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
