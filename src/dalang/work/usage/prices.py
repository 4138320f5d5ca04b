"""What tokens cost: the user's price, else that of the `genai-prices` list, which is offline."""

import asyncio
from datetime import datetime

import sqlalchemy as sa

from dalang.agents.records import Tokens
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import OneShotFinished
from dalang.work.usage.events import UsageRecorded
from dalang.work.usage.models import Spend
from dalang.work.usage.settings import UsageSettings

_BATCH = 1000


def cost(settings: UsageSettings, model: str, tokens: Tokens, time: datetime) -> float | None:
    """None for an unknown model. The list is slow to load, so call this in a thread."""
    if price := settings.prices.get(model):
        read = price.input if price.cache_read is None else price.cache_read
        write = price.input if price.cache_write is None else price.cache_write
        fresh = tokens.input * price.input + tokens.output * price.output
        return (fresh + tokens.cache_read * read + tokens.cache_write * write) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input + tokens.cache_read + tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
        cache_write_1h_tokens=tokens.long_cache_write or None,
        output_tokens=tokens.output,
    )
    try:
        return float(calc_price(usage, model, genai_request_timestamp=time).total_price)
    except LookupError:
        return None


def _unlisted_models(uow: UnitOfWork) -> list[str]:
    return list(uow.session.scalars(sa.select(Spend.model).filter_by(listed=False).distinct()))


async def _price_unlisted(app: App, _key: str) -> float | None:
    """A price that was added since, by the user or by an upgrade, applies to earlier use too."""
    settings, more = app.settings.of(UsageSettings), False
    for model in await app.db.read(_unlisted_models):
        if await asyncio.to_thread(cost, settings, model, Tokens(), app.clock()) is not None:
            more |= await _price_batch(app, settings, model)
    return 0 if more else None


async def _price_batch(app: App, settings: UsageSettings, model: str) -> bool:
    query = sa.select(Spend).filter_by(listed=False, model=model).limit(_BATCH)
    rows = await app.db.read(lambda uow: uow.session.scalars(query).all())

    def priced() -> list[dict[str, object]]:
        return [
            {"id": row.id, "cost": cost(settings, model, row.tokens, row.time), "listed": True}
            for row in rows
        ]

    def store(uow: UnitOfWork, changes: list[dict[str, object]]) -> None:
        uow.session.execute(sa.update(Spend), changes)
        uow.record(UsageRecorded())

    await app.db.write(store, await asyncio.to_thread(priced))
    return len(rows) == _BATCH


RECONCILER = Reconciler(
    "prices",
    lambda uow: ["all"],
    _price_unlisted,
    [wake_on(kind, lambda event: "all") for kind in (SettingChanged, OneShotFinished)],
)
