"""What a specialist is told when its process starts. The words are in `prompts/`."""

from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import context, roster
from dalang.crew.blueprint import documents
from dalang.crew.mail import delivery
from dalang.crew.models import OVERVIEW, Specialist
from dalang.crew.ownership import store
from dalang.crew.ownership.globs import FILE
from dalang.runs.messages.api import unfinished
from dalang.runs.runs.api import Cause, Continuity, LaunchPlan, Run, RunKind

_LONGEST_QUOTE = 24_000
_MOST_GLOBS = _MOST_MATES = 40


async def brief(app: App, launch: LaunchPlan) -> None:
    run, render = launch.run, launch.prompts.render
    if run.kind is not RunKind.SPECIALIST or run.worktree is None:
        return
    specialist = await app.db.read(roster.of_run, run)
    launch.free_commands += _merge_commands(run.worktree.base_branch)
    launch.variables["DALANG_SPECIALIST"] = specialist.prefix if specialist else ""
    launch.variables["DALANG_CONTEXT_FILE"] = str(launch.cwd / context.PATH)
    if specialist is None:
        return
    await store.refresh(app, run.project)
    document = await context.restore(app, specialist, launch.cwd)
    me, has_mail = await app.db.read(_facts, specialist), await app.db.read(_has_mail, run)
    if not launch.adapter.takes_instructions:
        launch.prompt.append(render("crew/program", me=me, document=document or ""))
        return
    where = {"branch": run.worktree.branch, "base": run.worktree.base_branch}
    texts = [
        render("crew/rules", me=me, context=context.PATH, port=run.worktree.port, **where),
        render("tasks/verify", scope="changed", verify=launch.recipe.verify or "", brief=False),
        render("tasks/style"),
    ]
    if specialist.prefix == OVERVIEW:
        texts.append(render("crew/overview", files=documents.PATHS | {"ownership": FILE}))
    if document and launch.continuity is not Continuity.CONVERSATION:
        quote, is_cut = document[:_LONGEST_QUOTE], len(document) > _LONGEST_QUOTE
        texts.append(render("crew/context", document=quote, is_cut=is_cut, context=context.PATH))
    launch.instructions += texts
    cause = run.launch.cause
    # One that is woken for mail starts at an empty prompt, so that the mail is its first turn.
    if cause is Cause.RECOVERY or not (has_mail or cause in (Cause.MESSAGE, Cause.REFRESH)):
        launch.prompt.append(render("crew/start", me=me, cause=cause, has_document=bool(document)))


def _facts(uow: UnitOfWork, specialist: Specialist) -> dict[str, object]:
    globs = store.current(uow, specialist.project_id).globs.get(specialist.prefix, [])
    mates = [each for each in roster.everyone(uow, specialist.crew_id) if each.id != specialist.id]
    return {
        "prefix": specialist.prefix,
        "parent": specialist.parent or "",
        "role": specialist.role,
        "owns": globs[:_MOST_GLOBS],
        "owns_more": len(globs) > _MOST_GLOBS,
        "mates": [each.prefix for each in mates[:_MOST_MATES]],
    }


def _has_mail(uow: UnitOfWork, run: Run) -> bool:
    specialist = roster.of_run(uow, run)
    return bool(unfinished(uow, run.id) or (specialist and delivery.waiting(uow, specialist)))


def _merge_commands(base: str) -> list[str]:
    """A crew task is long, so it must take in what others land, with nobody there to allow that."""
    endings = (base, f"--no-edit {base}", f"{base} --no-edit", "--continue", "--abort")
    return [f"git merge {ending}" for ending in endings]
