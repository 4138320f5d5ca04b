"""What a specialist is told when its process starts. The words are in `prompts/`."""

from dataclasses import replace

from dalang.agents.base import LaunchRequest
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import context, roster
from dalang.crew.blueprint import documents
from dalang.crew.mail import pushing
from dalang.crew.models import OVERVIEW, Specialist
from dalang.crew.ownership import store
from dalang.crew.ownership.globs import FILE
from dalang.runs.messages.service import unfinished
from dalang.runs.runs.models import Cause, Continuity, Run, RunKind
from dalang.runs.runs.points import Clause, LaunchContext

_LONGEST_QUOTE = 24_000
_MOST_GLOBS = _MOST_MATES = 40


async def clauses(app: App, launch: LaunchContext) -> list[Clause]:
    run, render = launch.run, launch.prompts.render
    if run.kind is not RunKind.SPECIALIST or run.worktree is None:
        return []
    if (specialist := await app.db.read(roster.of_run, run)) is None:
        return []
    await store.refresh(app, run.project)
    document = await context.restore(app, specialist, launch.cwd)
    me, has_mail = await app.db.read(_facts, specialist), await app.db.read(_has_mail, run)
    if not launch.adapter.has_hooks:
        return [Clause(render("crew/program", me=me, document=document or ""))]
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
    found = [Clause(text, "instructions") for text in texts]
    cause = run.launch.cause
    # One that is woken for mail starts at an empty prompt, so that the mail is its first turn.
    if cause is Cause.RECOVERY or not (has_mail or cause in (Cause.MESSAGE, Cause.REFRESH)):
        found.append(Clause(render("crew/start", me=me, cause=cause, has_document=bool(document))))
    return found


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
    return bool(unfinished(uow, run.id) or (specialist and pushing.waiting(uow, specialist)))


def free_commands(uow: UnitOfWork, run: Run) -> list[str]:
    """A stint is long, so it must take in what others land, with nobody there to allow that."""
    if run.kind is not RunKind.SPECIALIST or run.worktree is None:
        return []
    base = run.worktree.base_branch
    endings = (base, f"--no-edit {base}", f"{base} --no-edit", "--continue", "--abort")
    return [f"git merge {ending}" for ending in endings]


async def add_variables(app: App, launch: LaunchContext, request: LaunchRequest) -> LaunchRequest:
    if launch.run.kind is not RunKind.SPECIALIST:
        return request
    specialist = await app.db.read(roster.of_run, launch.run)
    ours = {
        "DALANG_SPECIALIST": specialist.prefix if specialist else "",
        "DALANG_CONTEXT_FILE": str(launch.cwd / context.PATH),
    }
    return replace(request, variables={**request.variables, **ours})
