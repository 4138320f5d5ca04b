"""Whether each agent has a method's skills, and installing them where the user can watch."""

import asyncio
import shlex

from dalang.agents.base import Adapter
from dalang.agents.catalog import Skills
from dalang.base.projects.api import any_project, get_project
from dalang.base.sandbox.api import is_on
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.methods.catalog import Method, methods
from dalang.runs.methods.schemas import Installation, MethodOut, MethodReadiness
from dalang.runs.runs.api import (
    RunKind,
    RunOut,
    choose_adapter,
    configured_adapters,
    create_run,
    require_ready,
    shell_adapter,
)


class CannotInstall(InvalidInput):
    status = 400
    code = "cannot_install"


async def list_methods(app: App) -> list[MethodOut]:
    """Read afresh each time, so that an install shows at once."""
    adapters = [a for a in configured_adapters(app.settings).values() if a.takes_instructions]
    found = [(each, await asyncio.to_thread(each.catalog.skills)) for each in adapters]
    return [
        MethodOut.model_validate(
            vars(method) | {"readiness": [readiness(method, *each) for each in found]}
        )
        for method in methods().values()
    ]


def readiness(method: Method, adapter: Adapter, has: Skills) -> MethodReadiness:
    packages = [name for name in method.packages if name not in has.packages]
    skills = [name for name in method.all_skills if name not in has.ids]
    return MethodReadiness(
        agent=adapter.name,
        ready=not (packages or skills),
        missing_packages=packages,
        missing_skills=skills,
        install_command=_command(method, adapter),
    )


def _command(method: Method, adapter: Adapter) -> str | None:
    steps = method.install.get(adapter.kind, [])
    return " && ".join(f"{shlex.quote(adapter.command[0])} {step}" for step in steps) or None


async def install(app: App, actor: Actor, method_id: str, how: Installation) -> RunOut:
    if (method := methods().get(method_id)) is None:
        raise CannotInstall(
            f"There is no method {method_id[:100]!r}. Choose one of {', '.join(methods())}."
        )
    adapter = choose_adapter(app.settings, how.agent)
    if (command := _command(method, adapter)) is None:
        raise CannotInstall(f"The method {method.id} has nothing to install for {adapter.name}.")
    if is_on(app.settings):
        raise CannotInstall(f"In the sandbox no run can change {adapter.name}. Run: {command}")
    await require_ready(app, adapter)

    def create(uow: UnitOfWork) -> RunOut:
        project = get_project(uow, how.project) if how.project else any_project(uow)
        title, shell = f"Install {method.id} for {adapter.name}", shell_adapter(adapter.name)
        run = create_run(uow, actor, RunKind.SHELL, title, project, shell)
        run.script = command
        return RunOut.model_validate(run)

    return await app.db.write(create)
