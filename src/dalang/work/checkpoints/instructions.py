"""Checkpoints inside a run: how to keep one, and the one to go on from."""

from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.runs.runs.api import Cause, Continuity, LaunchPlan, RunKind
from dalang.system.git import Git
from dalang.work.checkpoints import traces, wal
from dalang.work.tasks.api import leaves_out

#: With the rest of a resume prompt, this stays under 2,000 tokens.
LONGEST_QUOTE_BYTES = 3000


async def brief(app: App, launch: LaunchPlan) -> None:
    run, render = launch.run, launch.prompts.render
    # A specialist's checkpoint is its context document.
    if (
        run.worktree is None
        or not launch.adapter.takes_instructions
        or run.kind is RunKind.SPECIALIST
    ):
        return
    # A quick task is asked for a checkpoint only when it is paused, or has had to start over.
    starts_over = launch.continuity is Continuity.CHECKPOINT
    if starts_over or not await leaves_out(app, launch, "checkpoints/keeping"):
        keeping = render("checkpoints/keeping", path=wal.WAL_PATH, max_lines=wal.MAX_LINES)
        launch.instructions.append(keeping)
    if starts_over:
        launch.prompt.append(await _handover(launch, run.worktree.base_commit))
    elif launch.continuity is Continuity.CONVERSATION and run.launch.cause is Cause.RESUME:
        launch.prompt.append(render("checkpoints/pause-over"))


async def _handover(launch: LaunchPlan, base_commit: str) -> str:
    render, words = launch.prompts.render, (launch.run.last_message or "")[:600]
    try:
        text = wal.read_text(launch.cwd)
    except DalangError as error:
        return render("checkpoints/no-checkpoint", problem=error.message, last_words=words)
    inherited = await Git(launch.cwd).attempt(
        "cat-file", "blob", f"{base_commit}:{wal.WAL_PATH}", largest=wal.MAX_BYTES
    )
    checkpoint = wal.parse(text)
    # One that came with the base branch is the user's own, and about other work.
    is_own = checkpoint != wal.parse(inherited.text)
    if not (is_own and (checkpoint.steps or checkpoint.next)):
        return render("checkpoints/no-checkpoint", problem="", last_words=words)
    quote = text.encode()[:LONGEST_QUOTE_BYTES].decode(errors="ignore")
    unharvested = [each for each in checkpoint.fan_outs if each.harvested != "yes"][:3]
    return render(
        "checkpoints/handover",
        checkpoint=quote.strip(),
        is_cut=quote != text,
        path=wal.WAL_PATH,
        fan_outs=[_what_is_left(launch, fan_out) for fan_out in unharvested],
    )


def _what_is_left(launch: LaunchPlan, fan_out: wal.FanOut) -> dict[str, object]:
    trace = traces.inspect(launch.cwd, fan_out)
    return {
        "purpose": fan_out.purpose[:60],
        "folder": str(trace.folder or ""),
        "results": len(trace.results),
        "missing": ", ".join(trace.missing)[:200],
    }
