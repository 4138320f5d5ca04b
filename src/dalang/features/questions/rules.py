"""Requests that the server allows by itself: by the permission mode, or by an "always"."""

from pathlib import Path

import sqlalchemy as sa

from dalang.agents.base import PermissionMode
from dalang.agents.hooks import fingerprint
from dalang.agents.permissions import is_free
from dalang.agents.signals import PermissionAsked
from dalang.core.actors import Actor, Capability
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.features.projects.recipe import combine
from dalang.features.projects.service import get_project
from dalang.features.questions.events import RuleAdded, RuleRemoved
from dalang.features.questions.models import Question, Rule
from dalang.features.questions.schemas import RuleOut
from dalang.features.runs.models import Run
from dalang.features.runs.points import FREE_COMMANDS


def scope_of(uow: UnitOfWork, run: Run, asked: PermissionAsked) -> str:
    return fingerprint(asked.tool, _in_any_worktree(uow, run, asked.subject))


def is_allowed(uow: UnitOfWork, run: Run, asked: PermissionAsked) -> bool:
    if _find_rule(uow, run.project_id, scope_of(uow, run, asked)):
        return True
    if run.project.permission_mode is not PermissionMode.EDITS:
        return False
    recipe = combine(run.project, run.project.accepted)
    commands = [command for free in uow.plugins.get(FREE_COMMANDS) for command in free(uow, run)]
    commands += filter(None, (recipe.setup, recipe.verify))
    return is_free(asked, _folder(uow, run), commands)


def add_rule(uow: UnitOfWork, actor: Actor, question: Question) -> None:
    actor.require(Capability.PROJECTS_WRITE)
    if _find_rule(uow, question.project_id, question.scope):
        return
    rule = Rule(
        project_id=question.project_id,
        scope=question.scope,
        tool=question.tool,
        subject=_in_any_worktree(uow, question.run, question.subject),
        created_by=str(actor),
        created_at=uow.now,
    )
    uow.record(RuleAdded(rule_id=uow.add(rule).id, project_id=rule.project_id), actor)


def list_rules(uow: UnitOfWork, actor: Actor, paging: Paging, project: str | None) -> Page[RuleOut]:
    actor.require(Capability.PROJECTS_READ)
    query = sa.select(Rule).order_by(Rule.created_at)
    if project:
        query = query.where(Rule.project_id == get_project(uow, project).id)
    page = uow.page(query, paging)
    return Page([RuleOut.model_validate(rule) for rule in page.items], page.total)


def remove_rule(uow: UnitOfWork, actor: Actor, rule_id: str) -> RuleOut:
    actor.require(Capability.PROJECTS_WRITE)
    rule = find(uow.session, Rule, rule_id)
    uow.session.delete(rule)
    uow.record(RuleRemoved(rule_id=rule.id, project_id=rule.project_id), actor)
    return RuleOut.model_validate(rule)


def _find_rule(uow: UnitOfWork, project_id: str, scope: str) -> Rule | None:
    query = sa.select(Rule).where(Rule.project_id == project_id, Rule.scope == scope)
    return uow.session.scalar(query)


def _folder(uow: UnitOfWork, run: Run) -> Path:
    return run.worktree.path(uow.home) if run.worktree else Path(run.project.path)


def _in_any_worktree(uow: UnitOfWork, run: Run, subject: str) -> str:
    """A rule made in one task's worktree holds in the next. The user's checkout is not one."""
    return subject.replace(str(_folder(uow, run)), "<worktree>") if run.worktree else subject
