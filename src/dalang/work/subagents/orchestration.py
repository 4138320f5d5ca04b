"""A flow whose phases each go to a subagent with a model of its own."""

import sqlalchemy as sa

from dalang.agents.base import Adapter
from dalang.core.actors import Actor
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import choose_adapter
from dalang.work.subagents.events import OrchestrationChanged
from dalang.work.subagents.models import Orchestration
from dalang.work.subagents.schemas import NewOrchestration, OrchestrationOut, PhaseOut
from dalang.work.tasks.api import PHASES, Flow


def of_flow(uow: UnitOfWork, flow: Flow, agent: str) -> OrchestrationOut:
    row = uow.session.get(Orchestration, (flow, agent))
    chosen = row.phases if row else {}
    phases = [PhaseOut(phase=phase, **chosen.get(phase, {})) for phase in PHASES[flow]]
    return OrchestrationOut(flow=flow, agent=agent, enabled=row is not None, phases=phases)


def list_flows(uow: UnitOfWork, agent: str | None = None) -> list[OrchestrationOut]:
    name = choose_adapter(uow.settings, agent).name
    return [of_flow(uow, flow, name) for flow in Flow]


def switch_on(uow: UnitOfWork, actor: Actor, flow: Flow, new: NewOrchestration) -> OrchestrationOut:
    agent, known = _delegating(uow, new.agent).name, {p.casefold(): p for p in PHASES[flow]}
    phases = {}
    for typed, choice in new.phases.items():
        if not (phase := known.get(typed.casefold())):
            names = ", ".join(PHASES[flow])
            raise InvalidInput(f"The {flow} flow has no phase {typed[:40]!r}. Its phases: {names}.")
        phases[phase] = {"model": choice.model or None, "effort": choice.effort or None}
    uow.session.merge(Orchestration(flow=flow, agent=agent, phases=phases))
    uow.session.flush()
    uow.record(OrchestrationChanged(flow=flow), actor)
    return of_flow(uow, flow, agent)


def switch_off(
    uow: UnitOfWork, actor: Actor, flow: Flow, agent: str | None = None
) -> OrchestrationOut:
    name = choose_adapter(uow.settings, agent).name
    uow.session.execute(sa.delete(Orchestration).filter_by(flow=flow, agent=name))
    uow.record(OrchestrationChanged(flow=flow), actor)
    return of_flow(uow, flow, name)


def _delegating(uow: UnitOfWork, agent: str | None) -> Adapter:
    adapter = choose_adapter(uow.settings, agent)
    if not adapter.subagents_since:
        raise InvalidInput(f"{adapter.name} has no subagents. Name a Claude Code or Codex agent.")
    return adapter
