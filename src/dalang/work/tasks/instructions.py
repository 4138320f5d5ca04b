"""What a task's agent is told. The words are in `prompts/`."""

from dalang.base.prompts.api import shipped
from dalang.core.app import App
from dalang.runs.messages.api import latest_follow_up
from dalang.runs.methods.api import first_known
from dalang.runs.runs.api import Cause, Continuity, LaunchPlan, RunKind
from dalang.runs.worktrees.api import Worktree
from dalang.system.git import Git, name_some
from dalang.system.git_status import read_status
from dalang.work.tasks import plan_first
from dalang.work.tasks.documents import document_of, file_name
from dalang.work.tasks.models import (
    FIELDS,
    PHASES,
    PLANNED_FLOWS,
    Flow,
    PhaseState,
    Task,
    VerifyScope,
)
from dalang.work.tasks.views import get_task


async def brief(app: App, launch: LaunchPlan) -> None:
    run, render = launch.run, launch.prompts.render
    task = await app.db.read(get_task, run.task_id) if run.task_id else None
    if task:
        launch.variables |= _variables(task)
        launch.free_commands += filter(None, [task.verify])
    if run.kind is RunKind.SPECIALIST:
        return  # the crew briefs its own
    if task is None or run.worktree is None:
        if launch.adapter.takes_instructions:
            launch.instructions.append(render("tasks/style"))
        return
    words = render("tasks/brief", task=facts(task))
    follow_up = await app.db.read(latest_follow_up, run.id)
    if not launch.adapter.takes_instructions:
        # A program, which gets the user's words and no others.
        launch.prompt.append(follow_up or words)
        return
    launch.instructions += filter(None, _standing(task, run.worktree, launch))
    if run.launch.cause is Cause.START:
        launch.prompt.append(render("tasks/start", brief=words))
    elif run.launch.cause is not Cause.FOLLOW_UP:  # `work/follow_ups` words that one
        waits = await app.db.read(plan_first.is_with_user, run.id)
        launch.prompt.append(await _resumption(task, run.worktree, launch, words, waits))
        launch.prompt += [render("tasks/followed-up", message=follow_up)] if follow_up else []


async def leaves_out(app: App, launch: LaunchPlan, template: str) -> bool:
    """Whether this is a quick task, whose orders are short, and the project did not rewrite it."""
    if launch.run.kind is not RunKind.TASK or launch.run.task_id is None:
        return False
    task = await app.db.read(get_task, launch.run.task_id)
    return task.flow is Flow.QUICK and template not in launch.prompts.overrides


def facts(task: Task) -> dict[str, object]:
    """A template's `task`. It has the fields of every flow, empty where they do not apply."""
    fields = {name: task.payload.get(name, "") for names in FIELDS.values() for name in names}
    return fields | {
        "id": task.id,
        "title": task.asked_title,
        "flow": task.flow,
        "priority": task.priority,
        "body": task.body,
        "body_repeats_title": task.body.startswith(task.asked_title.removesuffix("…")),
        "phases": list(task.phases),
        "skipped": [name for name, state in task.phases.items() if state is PhaseState.SKIPPED],
    }


def _standing(task: Task, worktree: Worktree, launch: LaunchPlan) -> list[str]:
    render, method, about = launch.prompts.render, first_known(task.method), facts(task)
    writes_code, verify = task.writes_code, task.verify or launch.recipe.verify or ""
    name = f"{file_name(task)}.md"
    files = {
        "spec": f"{method.spec_folder}/{name}",
        "plan": f"{method.plan_folder}/{name}",
        "report": document_of(task) or "",
    }
    flow = Flow.FEATURE if task.flow is Flow.HELP else task.flow
    texts = [
        render("tasks/rules", task=about, branch=worktree.branch, port=worktree.port),
        render(f"tasks/flow-{flow}", task=about, files=files),
    ]
    if task.needs_plan:
        texts.append(render("tasks/plan-first", in_file=task.flow in PLANNED_FLOWS))
    skills = [
        [phase, method.skills[phase]] for phase in PHASES[task.flow] if phase in method.skills
    ]
    exit_skills = method.exit_skills if writes_code else []
    if skills or exit_skills:
        texts.append(render("tasks/skills", skills=skills, exit_skills=exit_skills))
        texts += [render(extra)] if (extra := f"methods/{method.id}") in shipped() else []
    if writes_code:
        scope = task.verify_scope or VerifyScope.CHANGED
        checks = render("tasks/verify", scope=scope, verify=verify, brief=task.flow is Flow.QUICK)
        texts += [checks, render("tasks/style")]
    if subfolder := task.project.subfolder:
        texts.append(render("tasks/subfolder", folder=subfolder))
    if task.folder and task.folder != subfolder:
        texts.append(render("tasks/folder", folder=task.folder))
    return texts


async def _resumption(
    task: Task, worktree: Worktree, launch: LaunchPlan, brief: str, plan_waits: bool
) -> str:
    git, since = Git(launch.cwd), f"{worktree.base_commit}.."
    changed = [change.path[:100] for change in (await read_status(git)).changes]
    return launch.prompts.render(
        "tasks/resume",
        task=facts(task),
        brief=brief,
        cause=launch.run.launch.cause,
        has_conversation=launch.continuity is Continuity.CONVERSATION,
        phases=[{"name": name, "state": state} for name, state in task.phases.items()],
        next_phase=task.next_phase,
        plan_waits=plan_waits,
        plan_approved=task.plan_approved,
        open_boxes=task.open_boxes,
        commits=await git.text("log", "--max-count=5", "--format=%h %<(60,trunc)%s", since),
        uncommitted=name_some(changed),
    )


def _variables(task: Task) -> dict[str, str]:
    variables = {"DALANG_VERIFY_SCOPE": (task.verify_scope or VerifyScope.CHANGED).value}
    variables |= {"DALANG_DOCUMENT": path} if (path := document_of(task)) else {}
    return variables | ({"DALANG_START_FOLDER": task.folder} if task.folder else {})
