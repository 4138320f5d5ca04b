"""What a task's agent is told, and the tools with which it reports."""

from typing import Literal

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Input
from dalang.features.runs.models import Cause, Continuity, Run
from dalang.features.runs.points import Clause, LaunchContext, RunTool
from dalang.features.tasks.finishing import report_phase
from dalang.features.tasks.models import Task
from dalang.features.tasks.schemas import PhaseReport
from dalang.features.tasks.views import get_task
from dalang.system.git import Git, name_some
from dalang.system.git_status import read_status

_INSTRUCTIONS = """\
You are running under Dalang, beside other agents, in a git worktree of your own on the branch \
{branch}.

- Stay in this worktree and on this branch. Do not merge or push: a merge queue tests and lands \
your work. What you leave uncommitted is committed for you.
- The task's phases are: {phases}. When you finish one, call the dalang tool `phase_done` (or run \
`dalang phase done`) and go straight on. After the last, end your turn with a short summary. The \
task counts as done only then.
- Stop only for a decision that is really the user's. Ask it with your question tool (or \
`dalang ask "..." --choice A --choice B`); it reaches their inbox. A question in plain text \
does not.
- Port $DALANG_PORT ({port}) is yours. Other agents share this machine, so end processes by pid or \
port, never by name.
- Follow the code's own idiom, comment only the why, and leave no dead code. Test what you changed \
since $DALANG_BASE_COMMIT, and update the docs that it touches."""

_RESUMED = {
    Cause.RECOVERY: "You were interrupted, and have been restarted.",
    Cause.RESUME: "You were stopped, and have been resumed.",
    Cause.HANDOVER: "You are taking over from another agent.",
    Cause.MESSAGE: "You have been resumed because the user has a message for you.",
}


async def clauses(app: App, launch: LaunchContext) -> list[Clause]:
    run = launch.run
    if run.task_id is None or run.worktree is None:
        return []
    task = await app.db.read(get_task, run.task_id)
    if not launch.adapter.has_hooks:
        return [Clause(_brief(task))]  # a program, which gets the user's words and no others
    rules = _INSTRUCTIONS.format(
        branch=run.worktree.branch, phases=", ".join(task.phases), port=run.worktree.port
    )
    if verify := task.verify or launch.recipe.verify:
        rules += f"\n- Your work lands only if this command passes on it: {verify}"
    standing = Clause(rules, "instructions")
    if launch.continuity is Continuity.FRESH:
        return [standing, Clause(f"Your task:\n\n{_brief(task)}")]
    opening = _RESUMED[run.launch.cause]
    if launch.continuity is Continuity.CONVERSATION:
        opening += f" Your task is still: {task.title}"
    else:
        opening += f" You do not have the earlier conversation. The task:\n\n{_brief(task)}"
    return [standing, Clause(opening), Clause(await _progress(task, run, launch))]


def _brief(task: Task) -> str:
    labels = {
        "goal": "",
        "context": "",
        "finding": "",
        "done_when": "Done when: ",
        "constraints": "Constraints: ",
    }
    parts = [label + task.payload[key] for key, label in labels.items() if key in task.payload]
    repeats_title = task.body.startswith(task.title.removesuffix("…"))
    return "\n\n".join(parts if repeats_title else [task.title, *parts])


async def _progress(task: Task, run: Run, launch: LaunchContext) -> str:
    git = Git(launch.cwd)
    changed = [change.path[:100] for change in (await read_status(git)).changes]
    base = run.worktree.base_commit if run.worktree else "HEAD"
    commits = await git.text("log", "--max-count=5", "--format=%h %<(60,trunc)%s", f"{base}..")
    phases = ", ".join(f"{name} ({state})" for name, state in task.phases.items())
    lines = [
        f"Phases: {phases}.",
        f"Latest commits on your branch:\n{commits}" if commits else "Nothing is committed yet.",
        f"Uncommitted: {name_some(changed)}." if changed else "The worktree is clean.",
    ]
    if run.launch.cause is Cause.MESSAGE:
        lines.append("If the message is not below, it comes next: do nothing until it does.")
    elif task.next_phase:
        lines.append(
            f"Check what is there before redoing any of it, and go on with {task.next_phase}."
        )
    else:
        lines.append(
            "Every phase is reported. Finish anything that was cut off, and end your turn."
        )
    return "\n".join(lines)


def own_verify(uow: UnitOfWork, run: Run) -> list[str]:
    task = uow.session.get(Task, run.task_id) if run.task_id else None
    return [task.verify] if task and task.verify else []


class PhaseArguments(Input):
    name: str | None = None
    """The phase. Default: the first that is not reported yet."""


def _phase_tool(name: str, state: Literal["done", "skipped"], description: str) -> RunTool:
    async def call(app: App, actor: Actor, arguments: PhaseArguments, _delivery: str) -> str:
        report = PhaseReport(state=state, name=arguments.name or None)
        task = await app.db.write(report_phase, actor, report)
        left = next((phase.name for phase in task.phases if phase.state == "pending"), None)
        return f"Recorded. Go on with {left}." if left else "Recorded. Sum up and end your turn."

    return RunTool(name, description, PhaseArguments, call)


TOOLS = (
    _phase_tool("phase_done", "done", "Report that a phase of your task is finished."),
    _phase_tool("phase_skip", "skipped", "Report that a phase of your task is not needed."),
)
