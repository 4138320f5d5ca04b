"""`dalang demo`."""

import shlex
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import click

from dalang.cli import output
from dalang.cli.background import ensure_server, stop_server
from dalang.cli.browser import open_in_browser
from dalang.cli.client import Client, NoServer, route
from dalang.cli.demo import stage
from dalang.cli.demo.story import SCENES
from dalang.cli.follow import Follower
from dalang.cli.options import json_option
from dalang.cli.outcomes import standing
from dalang.cli.output import Json, say, wants_json
from dalang.core.errors import DalangError, InvalidInput
from dalang.system import blocking
from dalang.system.blocking import Repo

_UNATTENDED_SECONDS = 300


@click.command()
@click.option("--exit", "unattended", is_flag=True, help="Answer the question, check, and quit.")
@click.option("--no-open", is_flag=True, help="Do not open the browser.")
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Work in this new folder, and leave it there.",
)
@json_option
def demo(unattended: bool, no_open: bool, keep: Path | None) -> None:
    """See the whole job on a sample repository. It needs no account.

    Four tasks run under a scripted agent, in a temporary home that Ctrl-C removes.
    """
    if keep and keep.exists() and any(keep.iterdir()):
        raise InvalidInput(f"{keep} is not empty. Name a new folder.")
    if wants_json() and not unattended:
        raise InvalidInput("--json prints the outcome, so it needs --exit.")
    for ending in (signal.SIGTERM, signal.SIGHUP):  # so that the clean-up below still runs
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with ExitStack() as cleanup:
        scratch = partial(tempfile.TemporaryDirectory, ignore_cleanup_errors=True)
        folder = keep or Path(cleanup.enter_context(scratch(prefix="dalang-demo-"))).resolve()
        client = Client(stage.make_home(folder, pace=0 if unattended else 1.5))
        repo = stage.make_repository(folder)
        cleanup.callback(_strike, client)
        ensure_server(client)
        if not wants_json():
            _introduce(client, repo, browser=not (unattended or no_open), link=not unattended)
        follower = Follower(
            client,
            stage.start_tasks(client, repo),
            "landed",
            quiet=wants_json(),
            ask=not unattended,
            answer_with=partial(_answer, client, wants_json()) if unattended else None,
        )
        tasks = follower.run(_UNATTENDED_SECONDS if unattended else None)
        if wants_json():
            output.print_json({"tasks": tasks})
        else:
            _sum_up(tasks, repo)
        if unattended:
            _check(tasks, repo)
            return
        say(f"\nThe control room stays open at {client.get('/status')['url']}")
        say('Ctrl-C ends the demo. Then, in a repository of yours: dalang do "..."')
        with suppress(KeyboardInterrupt):
            signal.pause()


def _introduce(client: Client, repo: Repo, *, browser: bool, link: bool) -> None:
    say((f"{len(SCENES)} tasks, side by side, on the till of a food stall", "bold"))
    say("The agent is scripted: no model is involved. The worktrees, terminals, question, tests")
    say("and merges are real. Your own Dalang home is not touched.")
    say((f"Repository: {repo.root}", "dim"))
    if link:
        say("Control room: ", (client.post("/auth/links")["url"], "cyan"))
        say((f"For commands: export DALANG_HOME={shlex.quote(str(client.home.root))}", "dim"))
    if browser:
        open_in_browser(client.post("/auth/links")["url"])
    say()


def _answer(client: Client, quiet: bool, question: Json) -> None:
    choice = question["choices"][-1]
    client.post(route("questions", question["id"], "answer"), answers=[choice])
    if not quiet:
        say(f"The demo answers for you: {choice}\n")


def _sum_up(tasks: list[Json], repo: Repo) -> None:
    for task in tasks:
        if standing(task) != "landed":
            reason = (task["landing"] or {}).get("reason") or task["run"]["detail"] or ""
            say("\n", (f"Kept off main: {task['title']}", "bold"), "\n", reason)
    say("\n", ("On main, each tested as the exact commit that landed:", "bold"))
    say(repo.git("log", "--first-parent", "--reverse", "--format=  %h %s", "main"))


def _check(tasks: list[Json], repo: Repo) -> None:
    """Believes the repository, not the server's word for it."""
    for scene, task in zip(SCENES, tasks, strict=True):
        answer = [*scene.choices.values()][-1] if scene.choices else ""
        on_main = all(
            repo.attempt("show", f"main:{name}") == text.replace("ANSWER", answer).rstrip("\n")
            for name, text in scene.files.items()
        )
        landing = (task["landing"] or {}).get("state")
        if (landing, on_main) != (scene.ending, scene.ending == "landed"):
            raise DalangError(
                f"The demo went wrong: '{scene.title}' should have {scene.ending}, but its "
                f"landing is {landing or 'missing'} and its work is {'' if on_main else 'not '}on "
                "main. Run `dalang doctor`, or keep the logs with --keep."
            )


def _strike(client: Client) -> None:
    """End all that the demo started, its private tmux included."""
    try:
        with suppress(NoServer):
            stop_server(client, runs=True)
    finally:
        if client.home.tmux_socket.exists():
            blocking.run(["tmux", "-S", client.home.tmux_socket, "kill-server"])
