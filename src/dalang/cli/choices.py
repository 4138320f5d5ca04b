"""The options that say how a task is run, which several commands share."""

import click

from dalang.cli.options import Option, completing, text_or_stdin, together
from dalang.cli.output import Json, warn

_PAYLOAD = ("done_when", "severity", "constraints")
model_options = together(
    click.option("--model", metavar="M", help="One of `dalang model list`, or any name."),
    click.option("--effort", metavar="E", help="How hard the model thinks, such as high."),
)


def permission_option(default: str) -> Option:
    return click.option(
        "--permission-mode",
        type=click.Choice(["auto", "ask", "edits", "bypass"], case_sensitive=False),
        help=f"What agents may do unasked.  [default: {default}]",
    )


run_options = together(
    model_options,
    permission_option("the project's"),
    click.option(
        "--method",
        metavar="M",
        shell_complete=completing("/methods", "title"),
        help="One of `dalang method list`.",
    ),
    click.option(
        "--plan/--no-plan",
        "plan_first",
        default=None,
        help="No code is written until you have approved the agent's plan.",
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
)
flow_option = click.option(
    "--flow", metavar="F", help="quick, feature, bug, audit, goal or help.  [default: quick]"
)
payload_options = together(
    click.option("--done-when", metavar="T", help="For quick and goal: it goes on until then."),
    click.option("--severity", metavar="S", help="For a bug: minor, major or critical."),
    click.option("--constraints", metavar="T", help="What the agent must keep to."),
)


def take_payload(fields: Json) -> Json:
    """Removes what `payload_options` gave from a command's fields."""
    return {name: text for name in _PAYLOAD if (text := fields.pop(name)) is not None}


def warn_if_method_gave_way(asked: object, task: Json) -> None:
    if asked and task["method"] != str(asked).strip().lower():
        warn(f"There is no method {asked}, so the task uses {task['method']}.")
