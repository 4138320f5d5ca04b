"""The models that each agent's CLI offers, and which of them is the agent's default."""

from datetime import datetime, timedelta

from dalang.agents.base import Adapter
from dalang.agents.catalog import ModelInfo, all_efforts, fitting_effort
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.settings import Change, SettingChanged
from dalang.runs.runs.agents import choose_adapter
from dalang.runs.runs.choices import ModelChoice, with_defaults
from dalang.runs.runs.schemas import AgentModels, ModelDefaults, ModelOut
from dalang.runs.runs.settings import AgentSettings

_LIFETIME = timedelta(minutes=5)


def _remembered(_app: App) -> dict[str, tuple[object, datetime, list[ModelInfo]]]:
    return {}


async def models_of(app: App, adapter: Adapter) -> list[ModelInfo]:
    """Empty where the CLI gives no list."""
    entry, remembered = (adapter.kind, adapter.command, adapter.env), app.resource(_remembered)
    async with app.lock("models", adapter.name):
        if (known := remembered.get(adapter.name)) and known[0] == entry and known[1] > app.clock():
            return known[2]
        try:
            models = await adapter.catalog.models()
        except DalangError:
            return []
        remembered[adapter.name] = entry, app.clock() + _LIFETIME, models
        return models


async def fitted(app: App, adapter: Adapter, model: str | None, effort: str | None) -> str | None:
    """The effort to launch with."""
    return fitting_effort(await models_of(app, adapter), model, effort) if effort else None


async def settle_choice(app: App, adapter: Adapter, choice: ModelChoice) -> ModelChoice:
    """With the agent's defaults filled in, and an effort that the model takes."""
    choice = with_defaults(app.settings, adapter.name, choice)
    effort = await fitted(app, adapter, choice.model, choice.effort)
    return choice.model_copy(update={"effort": effort})


async def show_models(app: App, agent: str) -> AgentModels:
    return await _shown(app, choose_adapter(app.settings, agent))


async def set_defaults(app: App, actor: Actor, agent: str, new: ModelDefaults) -> AgentModels:
    adapter = choose_adapter(app.settings, agent)
    given = new.model_dump(exclude_unset=True).items()
    app.settings.store_all([Change(AgentSettings, k, v or None, adapter.name) for k, v in given])
    changed = SettingChanged(key=f"agents.{adapter.name}")
    await app.db.write(lambda uow: uow.record(changed, actor))
    return await _shown(app, adapter)


async def _shown(app: App, adapter: Adapter) -> AgentModels:
    models, defaults = await models_of(app, adapter), with_defaults(app.settings, adapter.name)
    usual = next((model.efforts for model in models if model.is_default), None)
    return AgentModels(
        agent=adapter.name,
        model=defaults.model,
        effort=defaults.effort,
        models=[ModelOut.model_validate(model) for model in models if model.listed],
        efforts=list(usual or all_efforts(models)),
    )
