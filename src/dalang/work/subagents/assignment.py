"""Give a run its subagents. They are fixed when it starts, and a resume gets the same ones."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from dalang.agents.base import Adapter
from dalang.agents.probe import version_numbers
from dalang.agents.subagents import SubagentSpec
from dalang.base.notifications.api import Level, notify
from dalang.base.prompts.api import Prompts
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Continuity, LaunchPlan, Run, model_lists, require_ready
from dalang.work.subagents import catalog, orchestration, roster
from dalang.work.subagents.models import Cast
from dalang.work.subagents.schemas import Definition, PhaseOut, Policy, SubagentOut
from dalang.work.subagents.service import PHASE_PREFIX
from dalang.work.tasks.api import Task, leaves_out


@dataclass(frozen=True)
class Member:
    spec: SubagentSpec
    definition_hash: str
    phase: str | None = None


def members_of(uow: UnitOfWork, run: Run) -> list[Member] | None:
    """None if it has not been cast for its present agent."""
    cast = uow.session.get(Cast, run.id)
    if cast is None or cast.agent != run.agent:
        return None
    return TypeAdapter(list[Member]).validate_python(cast.members)


async def add_subagents(app: App, launch: LaunchPlan) -> None:
    run = launch.run
    if run.has_scratch_folder:
        return
    if not launch.adapter.subagents_since or not await _is_new_enough(app, launch.adapter):
        return
    is_fresh = launch.continuity is Continuity.FRESH
    members = None if is_fresh else await app.db.read(members_of, run)
    if members is None:
        members = await _choose(app, launch)
        cast = Cast(run_id=run.id, agent=run.agent, members=[asdict(each) for each in members])
        await app.db.write(lambda uow: uow.session.merge(cast))
    launch.subagents += [member.spec for member in members]
    told = launch.subagent_instructions
    names = [member.spec.name for member in members if not member.phase]
    # The CLI lists them anyway, so a quick task hears of them only if the user has made one.
    are_usual = set(names) <= set(roster.built_in())
    if names and not (are_usual and await leaves_out(app, launch, "subagents/parent")):
        told.append(launch.prompts.render("subagents/parent", names=names))
    if phases := [{"phase": m.phase, "name": m.spec.name} for m in members if m.phase]:
        told.append(launch.prompts.render("subagents/coordinator", phases=phases))


async def _is_new_enough(app: App, adapter: Adapter) -> bool:
    version, needed = (await require_ready(app, adapter)).version, adapter.subagents_since
    if not (version and needed) or version_numbers(version) >= version_numbers(needed):
        return True
    key, title = f"subagents:{adapter.name}:{version}", f"Runs of {adapter.name} get no subagents"
    why = f"They need version {needed} or newer, and {version} is installed. Update it."
    await app.db.write(lambda uow: notify(uow, key, Level.WARNING, title, why))
    return False


def _wanted(uow: UnitOfWork, run: Run, cli: str) -> tuple[list[SubagentOut], list[PhaseOut]]:
    known = roster.of_project(uow, run.project_id).values()
    task = uow.session.get(Task, run.task_id) if run.task_id else None
    flow = orchestration.of_flow(uow, task.flow, run.agent) if task else None
    return (
        [each for each in known if each.enabled and cli not in each.unavailable],
        flow.phases if flow and flow.enabled else [],
    )


async def _choose(app: App, launch: LaunchPlan) -> list[Member]:
    adapter, prompts = launch.adapter, launch.prompts
    custom, phases = await app.db.read(_wanted, launch.run, adapter.kind)
    tools = await asyncio.to_thread(catalog.tools_of, [adapter], Path(launch.run.project.path))
    theirs = await asyncio.to_thread(adapter.catalog.subagents_in, launch.cwd)
    custom = [each for each in custom if each.name not in theirs]
    names, members = {each.name for each in custom}, []
    for each in custom:
        spec = specify(each.name, each, prompts, tools, names)
        members.append(
            Member(await fit(app, adapter, spec, launch.run.model), each.definition_hash)
        )
    for phase in phases:
        definition = Definition(
            description=f"Carries out the {phase.phase} phase of the task.",
            prompt=prompts.render("subagents/phase", phase=phase.phase),
            tools=[catalog.ALL],
            model=phase.model,
            effort=phase.effort,
        )
        spec = specify(PHASE_PREFIX + phase.phase.lower(), definition, prompts, tools, ())
        effort = await model_lists.fitted(app, adapter, spec.model or launch.run.model, spec.effort)
        members.append(Member(replace(spec, effort=effort), definition.fingerprint(), phase.phase))
    return members


def specify(
    name: str,
    definition: Definition,
    prompts: Prompts,
    tools: Sequence[str],
    fellows: Collection[str],
) -> SubagentSpec:
    mentions = tuple(other for other in definition.mentions if other in fellows)
    prompt = prompts.render(
        "subagents/subagent",
        prompt=definition.prompt,
        policy=definition.policy,
        mentions=mentions,
        max_turns=definition.max_turns,
    )
    return SubagentSpec(
        name=name,
        description=definition.description,
        prompt=prompt,
        tools=catalog.expand(definition, tools),
        mentions=mentions,
        model=definition.model,
        effort=definition.effort,
        max_turns=definition.max_turns,
        read_only=definition.policy is Policy.READ_ONLY,
        isolated=definition.policy is Policy.ISOLATED,
    )


async def fit(
    app: App, adapter: Adapter, spec: SubagentSpec, parents_model: str | None
) -> SubagentSpec:
    """On a CLI that does not have its model, it runs on its parent's."""
    offered = await model_lists.models_of(app, adapter) if spec.model else []
    model = spec.model if any(spec.model in (m.name, *m.aliases) for m in offered) else None
    effort = await model_lists.fitted(app, adapter, model or parents_model, spec.effort)
    return replace(spec, model=model, effort=effort)
