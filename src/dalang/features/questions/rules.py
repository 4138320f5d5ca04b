"""Requests that the server allows by itself: by the permission mode, or by an "always"."""

import sqlalchemy as sa

from dalang.agents.base import PermissionMode
from dalang.agents.hooks import fingerprint
from dalang.agents.permissions import is_free
from dalang.agents.signals import PermissionAsked
from dalang.core.actors import Actor, Capability
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.features.projects.service import get_project
from dalang.features.questions.events import RuleAdded, RuleRemoved
from dalang.features.questions.models import Question, Rule
from dalang.features.questions.schemas import RuleOut
from dalang.features.runs.models import Run


def scope_of(uow: UnitOfWork, run: Run, asked: PermissionAsked) -> str:
    return fingerprint(asked.tool, _in_any_worktree(uow, run, asked.subject))


def is_allowed(uow: UnitOfWork, run: Run, asked: PermissionAsked) -> bool:
    if _find_rule(uow, run.project_id, scope_of(uow, run, asked)):
        return True
    edits = run.launch.permission_mode is PermissionMode.EDITS
    return edits and is_free(asked, run.cwd(uow.home), run.launch.free_commands)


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
    return uow.page(query, paging).map(RuleOut.model_validate)


def remove_rule(uow: UnitOfWork, actor: Actor, rule_id: str) -> RuleOut:
    actor.require(Capability.PROJECTS_WRITE)
    rule = find(uow.session, Rule, rule_id)
    uow.session.delete(rule)
    uow.record(RuleRemoved(rule_id=rule.id, project_id=rule.project_id), actor)
    return RuleOut.model_validate(rule)


def _find_rule(uow: UnitOfWork, project_id: str, scope: str) -> Rule | None:
    query = sa.select(Rule).where(Rule.project_id == project_id, Rule.scope == scope)
    return uow.session.scalar(query)


def _in_any_worktree(uow: UnitOfWork, run: Run, subject: str) -> str:
    """A rule made in one task's worktree holds in the next. The user's checkout is not one."""
    return subject.replace(str(run.cwd(uow.home)), "<worktree>") if run.worktree else subject
