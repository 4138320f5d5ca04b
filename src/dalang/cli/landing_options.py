"""The options that say where and how a task lands."""

import click

from dalang.cli.options import text_or_stdin, together
from dalang.cli.output import Json

method_option = click.option(
    "--method", type=click.Choice(["merge", "squash", "rebase"], case_sensitive=False)
)
delete_branch_option = click.option(
    "--delete-branch/--keep-branch", default=None, help="The task's branch, once it has landed."
)
message_option = click.option(
    "--message",
    "-m",
    "commit_message",
    metavar="T",
    callback=text_or_stdin,
    help="The commit message, in place of the agent's; - reads stdin.",
)
landing_options = together(
    click.option(
        "--onto",
        metavar="[origin:]BRANCH",
        help="Such as main, origin:main, origin: or pull-request:main.  [default: the policy's]",
    ),
    method_option,
    delete_branch_option,
)


def manner(onto: str | None, method: str | None, delete_branch: bool | None) -> Json:
    destination, _, branch = (onto or "").rpartition(":")
    chosen = {"destination": destination or None, "target": branch or None, "method": method}
    return chosen | {"delete_branch": delete_branch}
