"""`dalang checkpoint`: works in any repository, with no server."""

from datetime import datetime
from pathlib import Path

import click

from dalang.cli import output
from dalang.cli.options import json_option
from dalang.cli.output import Json, count, print_json, report, say, wants_json
from dalang.system.blocking import Repo
from dalang.work.checkpoints import commits, install, procedures, traces, wal
from dalang.work.checkpoints.install import HookState

_MARKS = {
    wal.StepState.DONE: ("[x]", "green"),
    wal.StepState.IN_PROGRESS: ("[!]", "yellow"),
    wal.StepState.TO_DO: ("[ ]", ""),
}
_HOOK_ADVICE = {
    HookState.ABSENT: "`dalang checkpoint install` adds it",
    HookState.STAGED: "hooks load at start; it is active once it commits in a new conversation",
    HookState.ACTIVE: "Claude Code has been seen to fire it",
}
_KEPT_BY_SNAPSHOTS = "Inside a run, snapshots keep the checkpoint; nothing needs committing."


def _repo() -> Repo:
    return Repo.containing(Path.cwd())


@click.group()
def checkpoint() -> None:
    """Keep an agent's note of what comes next, in any repository."""


@checkpoint.command("install")
@click.option("--flat", is_flag=True, help="Use the flat hook form, if the usual one never fires.")
@json_option
def install_command(flat: bool) -> None:
    """Add the Stop hook and the slash commands to this repository."""
    repo = _repo()
    changed = install.install(repo, flat=flat)
    hook = install.hook_state(repo)
    for path in changed:
        if rule := commits.ignoring_rule(repo, path):
            output.warn(f"git ignores {path} ({rule}), so it will work in this clone only.")
    if wants_json():
        return print_json({"changed": changed, "hook": hook})
    for path in changed:
        say(("  wrote ", "dim"), path)
    say("Installed. Review and commit these files." if changed else "Already installed.")
    say("The hook is ", output.state(hook), f": {_HOOK_ADVICE[hook]}.")
    return None


@checkpoint.command()
@json_option
def uninstall() -> None:
    """Take out what `install` added. A checkpoint with content stays."""
    changed = install.uninstall(_repo())
    summary = "".join(f"\n  {path}" for path in changed)
    message = f"Uninstalled from:{summary}" if changed else "Nothing was installed here."
    report({"changed": changed}, message)


@checkpoint.command()
@json_option
def status() -> None:
    """Show the checkpoint, its problems and whether the hook works."""
    repo = _repo()
    note, hook = wal.read(repo.root), install.hook_state(repo)
    if not commits.inside_run() and (rule := commits.ignoring_rule(repo, wal.WAL_PATH)):
        note.problems.append(f"git ignores it ({rule}), so it is never committed.")
    foldable, uncommitted = commits.foldable(repo), commits.uncommitted(repo)
    if wants_json():
        facts = {"hook": hook, "foldable": foldable, "uncommitted": uncommitted}
        return print_json(_describe(repo, note) | facts)
    _show(repo, note)
    if note.unfinished:
        say("Continue with /dalang-resume in Claude Code, or `dalang checkpoint resume`.")
    say("\nThe hook is ", output.state(hook), f": {_HOOK_ADVICE[hook]}.")
    if uncommitted:
        say("The checkpoint has changes that are not committed yet.")
    if foldable:
        say(f"`dalang checkpoint fold` would fold {count(foldable, 'wal: commit')}.")
    return None


@checkpoint.command()
@json_option
def flush() -> None:
    """Commit the checkpoint now, as the hook does."""
    commit = commits.flush(_repo())
    idle = _KEPT_BY_SNAPSHOTS if commits.inside_run() else "Nothing has changed."
    report({"commit": commit}, f"Committed {commit[:8]}." if commit else idle)


@checkpoint.command()
@json_option
def pause() -> None:
    """Check the checkpoint and commit it, so that it is safe to leave."""
    repo = _repo()
    commit = commits.pause(repo)
    if commits.inside_run():
        return report({"commit": None}, f"The checkpoint is valid. {_KEPT_BY_SNAPSHOTS}")
    saved = f"Committed {commit[:8]}" if commit else "The checkpoint was committed already"
    message = f"{saved}. It is safe to leave; /dalang-resume continues."
    if repo.git("status", "--porcelain"):
        message += "\nOther changes are on this disk only: commit them to go on elsewhere."
    return report({"commit": commit or repo.head()}, message)


@checkpoint.command()
@click.option("--started-at", metavar="TIME", help="When this conversation began.")
@json_option
def resume(started_at: str | None) -> None:
    """Print what an agent needs to go on. It runs no check itself."""
    repo = _repo()
    note = wal.read(repo.root)
    if started_at and note.updated and note.updated > wal.parse_time(started_at):
        note.problems.append("It changed after this conversation began: someone else is writing.")
    changes = repo.git("status", "--short").splitlines()
    steps = procedures.procedure("resume") if note.unfinished else None
    if wants_json():
        return print_json(_describe(repo, note) | {"git_status": changes, "procedure": steps})
    _show(repo, note)
    if steps:
        more = [f"... and {len(changes) - 40} more"] if len(changes) > 40 else []
        say("\ngit status:\n", "\n".join(changes[:40] + more) or "clean", "\n\n", steps.rstrip())
    return None


@checkpoint.command()
@click.option("-m", "--message", help="Also make the closing commit, from all that is staged.")
@json_option
def fold(message: str | None) -> None:
    """Fold the unpushed `wal:` commits at the tip into the closing commit."""
    folded = commits.fold(_repo(), message)
    if wants_json():
        return print_json(folded)
    output.show_diff(folded.diff.splitlines())
    if folded.commit:
        say(f"Folded {count(folded.count, 'wal: commit')} into {folded.commit[:8]}.")
        say("The checkpoint is empty again." if folded.emptied else "The checkpoint was kept.")
    elif folded.count:
        say(f"Staged the changes of {count(folded.count, 'wal: commit')} for your next commit.")
    else:
        say("No unpushed wal: commit is at the tip.")
    if folded.diff:
        say("Review the diff above before you push: the hook committed it unreviewed.")
    return None


@checkpoint.command()
@click.argument("purpose")
@click.option(
    "--task",
    "subtasks",
    nargs=3,
    multiple=True,
    required=True,
    metavar="LABEL ROLE GIST",
    help="One subagent's subtask. Repeat it.",
)
@json_option
def fanout(purpose: str, subtasks: tuple[tuple[str, str, str], ...]) -> None:
    """Start a trace folder for parallel subagents, and print its `wf:` line."""
    planned = [traces.Subtask(*subtask) for subtask in subtasks]
    line = traces.start(_repo().root, purpose, planned, datetime.now().astimezone())
    report({"line": line}, line)


def _describe(repo: Repo, note: wal.Checkpoint) -> Json:
    fan_outs = [vars(line) | vars(traces.inspect(repo.root, line)) for line in note.fan_outs]
    return vars(note) | {"unfinished": note.unfinished, "fan_outs": fan_outs}


def _show(repo: Repo, note: wal.Checkpoint) -> None:
    for problem in note.problems:
        output.warn(f"{wal.WAL_PATH}: {problem}")
    if not note.unfinished:
        say("Nothing to resume.")
        return
    written = f", written {output.ago(note.updated.isoformat())}" if note.updated else ""
    say(("Unfinished work", "bold"), written)
    for step in note.steps:
        say("  ", _MARKS[step.state], " ", step.text)
    for check in note.verify:
        say(("Verify: ", "bold"), check)
    say(("Next: ", "bold"), note.next or "(not given)")
    for line in note.fan_outs:
        trace = traces.inspect(repo.root, line)
        say(("Fan-out: ", "bold"), f"{line.purpose}, in {trace.folder or 'a folder that is gone'}")
        say(f"  results on disk: {', '.join(trace.results) or 'none'}")
        if trace.missing:
            say(f"  no result from: {', '.join(trace.missing)}")
