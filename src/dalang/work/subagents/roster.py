"""Which subagents there are: the built-in ones, then the global ones, then a project's."""

import tomllib
from collections.abc import Mapping
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from dalang.agents.registry import ADAPTERS
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.subagents.models import GLOBAL, StoredSubagent
from dalang.work.subagents.schemas import Definition, Policy, SubagentOut

#: From the run's own agent to the last subagent of a chain.
MOST_HOPS = 3
CLIS = [kind for kind, adapter in ADAPTERS.items() if adapter.subagents_since]


@cache
def built_in() -> dict[str, dict[str, Any]]:
    files = sorted(Path(__file__).with_name("builtin").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def of_project(uow: UnitOfWork, project_id: str) -> dict[str, SubagentOut]:
    """By name, with the disabled ones: one of those in a project hides the global one."""
    found = {
        name: _describe(name, fields, origin="built-in") for name, fields in built_in().items()
    }
    query = sa.select(StoredSubagent).where(StoredSubagent.project_id.in_([GLOBAL, project_id]))
    for row in uow.session.scalars(query.order_by(StoredSubagent.project_id)):
        name = row.name
        if row.project_id != GLOBAL:
            place = {"project_id": row.project_id, "shadows": name in found}
            found[name] = _describe(name, row.fields, origin="project", **place)
        elif name in built_in():
            found[name] = _describe(name, built_in()[name] | row.fields, origin="edited")
        else:
            found[name] = _describe(name, row.fields, origin="global")
    return dict(sorted(found.items()))


def _describe(name: str, fields: Mapping[str, Any], **place: object) -> SubagentOut:
    definition = Definition.model_validate(fields)
    reasons = {cli: why for cli in CLIS if (why := _why_not(definition, cli))}
    facts = {"name": name, "definition_hash": definition.fingerprint(), "unavailable": reasons}
    return SubagentOut.model_validate(
        {"project_id": None, "shadows": False, **dict(definition), **facts, **place}
    )


def _why_not(definition: Definition, cli: str) -> str | None:
    if definition.runtime not in ("any", cli):
        return f"It is for {definition.runtime} only."
    if definition.policy is Policy.ISOLATED and not ADAPTERS[cli].isolates_subagents:
        return f"{cli} cannot give a subagent a worktree of its own."
    return None


def check_mentions(uow: UnitOfWork, changed: str) -> None:
    """A global change must hold in every project that has subagents of its own, too."""
    others = sa.select(StoredSubagent.project_id).distinct()
    for scope in sorted({changed, *(uow.session.scalars(others) if changed == GLOBAL else ())}):
        enabled = {name: each for name, each in of_project(uow, scope).items() if each.enabled}
        graph = {name: [m for m in each.mentions if m in enabled] for name, each in enabled.items()}
        _check_graph(graph, f" in project {scope}" if scope else "")


def _check_graph(graph: dict[str, list[str]], where: str) -> None:
    chains: dict[str, list[str]] = {}
    try:
        for name in TopologicalSorter(graph).static_order():
            longest: list[str] = max((chains[other] for other in graph[name]), key=len, default=[])
            chains[name] = [name, *longest]
    except CycleError as error:
        cycle = " → ".join(reversed(error.args[1]))
        message = f"Mentions would form a cycle{where}: {cycle}. Remove one of them."
        raise Conflict(message, code="mention_cycle") from None
    if chain := next((chain for chain in chains.values() if len(chain) > MOST_HOPS), None):
        raise Conflict(
            f"Mentions would form a chain of more than {MOST_HOPS} hops{where}: the run → "
            f"{' → '.join(chain)}. Remove one of them.",
            code="mention_depth",
        )
