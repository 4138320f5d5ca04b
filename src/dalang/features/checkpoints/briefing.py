"""Checkpoints inside a run: how to keep one, and the one to go on from."""

from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.features.checkpoints import traces, wal
from dalang.features.runs.models import Cause, Continuity
from dalang.features.runs.points import Clause, LaunchContext
from dalang.system.git import Git

#: With the rest of a resume prompt, this stays under 2,000 tokens.
LONGEST_QUOTE_BYTES = 3000

_KEEPING = f"""\
Keep a checkpoint in {wal.WAL_PATH}, so that a new conversation or another agent can go on if you \
are cut off. Once the task has more than one step, rewrite the file whole whenever a step starts \
or ends: at most {wal.MAX_LINES} lines, no secrets, and only the main agent writes it. Never \
commit it: Dalang's snapshots keep it. Never wait for the user before resuming from it.

# Checkpoint
session: <this conversation's id>
updated: <ISO time with zone>
## chain
- [x] <done, with evidence such as a command>
- [!] <in progress>
- [ ] <not started>
## next
<exactly one imperative instruction>
## verify
- <a check to run before next>

Before three or more subagents, run `dalang checkpoint fanout --help` and leave the trace it \
describes."""


async def clauses(app: App, launch: LaunchContext) -> list[Clause]:
    run = launch.run
    if run.worktree is None or not launch.adapter.has_hooks:
        return []
    found = [Clause(_KEEPING, "instructions")]
    if launch.continuity is Continuity.CHECKPOINT:
        found.append(Clause(await _handover(launch, run.worktree.base_commit)))
    elif launch.continuity is Continuity.CONVERSATION and run.launch.cause is Cause.RESUME:
        found.append(Clause("Any pause that you were asked for is over."))
    return found


async def _handover(launch: LaunchContext, base_commit: str) -> str:
    try:
        text = wal.read_text(launch.cwd)
    except DalangError as error:
        return f"The checkpoint cannot be read, so go by the files. {error.message}"
    inherited = await Git(launch.cwd).attempt("cat-file", "blob", f"{base_commit}:{wal.WAL_PATH}")
    checkpoint = wal.parse(text)
    # One that came with the base branch is the user's own, and about other work.
    is_own = checkpoint != wal.parse(inherited.text)
    if not (is_own and (checkpoint.steps or checkpoint.next)):
        words = launch.run.last_message
        said = f" The earlier agent's last words began:\n{words[:600]}" if words else ""
        return f"No checkpoint was written, so go by the files.{said}"
    quote = text.encode()[:LONGEST_QUOTE_BYTES].decode(errors="ignore")
    cut = "" if quote == text else f"\n[cut: read the rest in {wal.WAL_PATH}]"
    lines = [
        "Go on from this checkpoint. Run its verify checks first; where the files differ from it, "
        "they win, so correct it. Then do its next.",
        quote.strip() + cut,
    ]
    for fan_out in [each for each in checkpoint.fan_outs if each.harvested != "yes"][:3]:
        trace = traces.inspect(launch.cwd, fan_out)
        state = f"{len(trace.results)} results in {trace.folder}" if trace.folder else "no trace"
        missing = ", ".join(trace.missing)[:200] or "none that its run.md lists"
        lines.append(f"Fan-out {fan_out.purpose[:60]} left {state}. Still to relaunch: {missing}.")
    return "\n\n".join(lines)
