"""Requests that the server allows by itself: by the permission mode, or by an "always"."""

import sqlalchemy as sa

from dalang.agents.base import PermissionMode
from dalang.agents.confinement import hosts_of
from dalang.agents.permissions import is_free, patches_only
from dalang.agents.signals import NETWORK, PermissionAsked, fingerprint
from dalang.base.projects.api import get_project
from dalang.core.actors import Actor, Capability
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.questions import prefixes
from dalang.runs.questions.events import RuleAdded, RuleRemoved
from dalang.runs.questions.models import Question, Rule
from dalang.runs.questions.schemas import RuleOut
from dalang.runs.runs.api import Run

_PREFIX, _ANY_ARGUMENTS = "prefix", " *"


def scope_of(uow: UnitOfWork, run: Run, asked: PermissionAsked) -> str:
    host = _host(asked.tool, asked.subject)
    exact = (asked.tool, _in_any_worktree(uow, run, asked.subject))
    return fingerprint(*((NETWORK, host) if host else exact))


def offer(asked: PermissionAsked) -> str:
    """What an "always" would allow, in words."""
    if host := _host(asked.tool, asked.subject):
        return f"connections to {host}"
    if starts := _prefixes(asked.tool, asked.subject):
        return f"commands that begin with {' or '.join(f'`{start}`' for start in starts)}"
    return "exactly this" if asked.subject else f"any use of {asked.tool}"


def is_allowed(uow: UnitOfWork, run: Run, asked: PermissionAsked) -> bool:
    if is_covered(uow, run, asked.tool, asked.subject, scope_of(uow, run, asked)):
        return True
    mode = run.launch.permission_mode
    if mode is PermissionMode.AUTO and patches_only(asked, run.cwd(uow.home)):
        return True
    # In `auto` mode a command is asked about only to leave, and even `git commit` can run any code.
    is_eligible = mode is PermissionMode.EDITS or (
        mode is PermissionMode.AUTO and asked.tool != "Bash"
    )
    return is_eligible and is_free(asked, run.cwd(uow.home), run.launch.free_commands)


def is_covered(uow: UnitOfWork, run: Run, tool: str, subject: str, scope: str) -> bool:
    if _find_rule(uow, run.project_id, scope):
        return True
    if tool != "Bash":
        return False
    rules = uow.session.scalars(sa.select(Rule).filter_by(project_id=run.project_id, tool=tool))
    # The scope tells a prefix from an exact command that ends in a star.
    starts = [rule.subject for rule in rules if rule.scope == fingerprint(_PREFIX, rule.subject)]
    return prefixes.is_covered(subject, [start.removesuffix(_ANY_ARGUMENTS) for start in starts])


def add_rule(uow: UnitOfWork, actor: Actor, question: Question) -> None:
    actor.require(Capability.PROJECTS_WRITE)
    tool, subject = question.tool, _in_any_worktree(uow, question.run, question.subject)
    if host := _host(tool, question.subject):
        tool, subject = NETWORK, host
    starts = [start + _ANY_ARGUMENTS for start in _prefixes(tool, question.subject)]
    wanted = {fingerprint(_PREFIX, start): start for start in starts} or {question.scope: subject}
    for scope, text in wanted.items():
        if not _find_rule(uow, question.project_id, scope):
            rule = Rule(project_id=question.project_id, scope=scope, tool=tool, subject=text)
            rule.created_by, rule.created_at = str(actor), uow.now
            uow.record(RuleAdded(rule_id=uow.add(rule).id, project_id=rule.project_id), actor)


def _host(tool: str, subject: str) -> str | None:
    if tool == "WebFetch":
        return next(iter(hosts_of(subject)), None)
    return subject if tool == NETWORK else None


def _prefixes(tool: str, subject: str) -> list[str]:
    return prefixes.prefixes_of(subject) if tool == "Bash" else []


def list_rules(uow: UnitOfWork, paging: Paging, project: str | None = None) -> Page[RuleOut]:
    query = sa.select(Rule).order_by(Rule.created_at)
    if project:
        query = query.where(Rule.project_id == get_project(uow, project).id)
    return uow.page(query, paging).map(RuleOut.model_validate)


def remove_rule(uow: UnitOfWork, actor: Actor, rule_id: str) -> RuleOut:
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
