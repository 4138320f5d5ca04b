"""The manual's commands, checked against the command tree."""

import re
import shlex

import click
import pytest

from dalang.cli.tree import dalang
from scripts.command_reference import PAGE, leaves, reference

COMMANDS = dict(leaves(dalang))
ROOT = PAGE.parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def test_the_reference_is_current():
    assert PAGE.read_text() == reference(), "Run scripts/command_reference.py"


def test_every_command_says_what_it_does_and_can_print_json():
    assert [name for name, command in COMMANDS.items() if not command.help] == []
    plain = [n for n, c in COMMANDS.items() if not any("--json" in p.opts for p in c.params)]
    assert set(plain) == {"top", "task shell", "task open", "serve", "completion"}


def examples(text):
    """The arguments of each `dalang` in a shell block."""
    for block in re.findall(r"^ *```sh\n(.*?)^ *```", text, re.M | re.S):
        for line in block.replace("\\\n", " ").splitlines():
            if "dalang " in line:
                words = shlex.shlex(line, posix=True, punctuation_chars=True)
                words.whitespace_split = True
                for command in " ".join(map(shlex.quote, words)).split(" '&&' "):
                    found = re.search(r"(?:^|'\|' )dalang (.*?)(?: '[|<>;&]+' .*)?$", command)
                    yield from [shlex.split(found[1])] if found else []


def refusal(arguments):
    """Why Click would not take them. Values are left alone: they name files that are not here."""
    name = next((n for n in (" ".join(arguments[:2]), arguments[0]) if n in COMMANDS), None)
    if name is None:
        return "no such command"
    command = COMMANDS[name]
    try:
        given, extra, _ = command.make_parser(click.Context(command)).parse_args(
            arguments[len(name.split()) :]
        )
    except click.UsageError as error:
        return error.format_message()
    for each in command.params:
        value = given.get(each.name)
        if each.required and not (value and isinstance(value, str | tuple | list)):
            return f"{each.name} is missing"
        if isinstance(each.type, click.Choice) and isinstance(value, str):
            each.type.convert(value, each, None)
    return f"too many arguments: {extra}" if extra else None


@pytest.mark.parametrize("wrong", ["tusk list", "task list --al", "task show", "task show a b"])
def test_a_wrong_example_would_be_noticed(wrong):
    (arguments,) = examples(f"```sh\ncd here && dalang {wrong} | cat  # a comment\n```")
    assert refusal(arguments)


def test_every_example_is_a_command_that_dalang_takes():
    found = [(page.name, words) for page in PAGES for words in examples(page.read_text())]
    assert len(found) > 80
    assert [(*each, why) for each in found if (why := refusal(each[1]))] == []


def test_the_readmes_commands_work_in_their_order(alone, new_server):
    solver = {"command": ["sh", "-c", 'echo solved > "$DALANG_TASK_ID.txt"']}
    new_server.configure(agents={"solver": solver}, runs={"default_agent": "solver"})
    (alone.cwd / "test_shop.py").write_text("def test_shop():\n    assert 1 + 1 == 2\n")
    (alone.cwd / "plan.md").write_text("- [ ] Print receipts\n")
    alone.git("add", ".")
    alone.git("commit", "-qm", "Add a test and a plan")
    before = alone.git("rev-parse", "HEAD")

    do, *rest = examples((ROOT / "README.md").read_text())
    alone.dalang(*do, "--yes")  # in place of the answer to "Do you trust this repository?"
    assert alone.git("diff", "--name-only", before).endswith(".txt")
    printed = [alone.dalang(*arguments) for arguments in rest]

    assert "landed" in printed[-1]
    imported, _ = alone.json("task", "list")
    alone.dalang("task", "wait", imported["id"], "--for", "landed")
