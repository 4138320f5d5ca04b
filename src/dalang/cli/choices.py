"""The options that say how a task is run, which several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

from dalang.cli.options import completing, text_or_stdin
from dalang.cli.output import Json, warn

F = TypeVar("F", bound=Callable[..., object])
_PAYLOAD = ("done_when", "severity", "constraints")


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def model_options(command: F) -> F:
    return together(
        click.option("--model", metavar="M", help="One of `dalang model list`, or any name."),
        click.option("--effort", metavar="E", help="How hard the model thinks, such as high."),
    )(command)


def run_options(command: F) -> F:
    return together(
        model_options,
        click.option(
            "--method",
            metavar="M",
            shell_complete=completing("/methods", "title"),
            help="One of `dalang method list`.",
        ),
        click.option("--verify-scope", metavar="S", help="What it tests: changed or full."),
        click.option(
            "--goal-mode/--no-goal-mode",
            default=None,
            help="Send the agent back until its phases, plan and verify command are through.",
        ),
        click.option(
            "--goal-condition",
            metavar="T",
            callback=text_or_stdin,
            help="What else must hold in goal mode. A model judges it.",
        ),
    )(command)


def flow_option(command: F) -> F:
    words = "quick, feature, bug, audit, goal or help.  [default: quick]"
    return click.option("--flow", metavar="F", help=words)(command)


def payload_options(command: F) -> F:
    return together(
        click.option("--done-when", metavar="T", help="For quick and goal: it goes on until then."),
        click.option("--severity", metavar="S", help="For a bug: minor, major or critical."),
        click.option("--constraints", metavar="T", help="What the agent must keep to."),
    )(command)


def take_payload(fields: Json) -> Json:
    """Removes what `payload_options` gave from a command's fields."""
    return {name: text for name in _PAYLOAD if (text := fields.pop(name)) is not None}


def warn_if_method_gave_way(asked: object, task: Json) -> None:
    if asked and task["method"] != str(asked).strip().lower():
        warn(f"There is no method {asked}, so the task uses {task['method']}.")
