"""Turn records into rows. A reply is stored under its own id, so it counts once however often
and in however many files it is met."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from dalang.agents.records import Meter, Quota, Reply, Tokens, TurnFailed
from dalang.agents.signals import ToolFinished, ToolStarted
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import HookCall, OneShotFinished, Run
from dalang.work.usage import allowances
from dalang.work.usage.events import UsageRecorded
from dalang.work.usage.models import MAY_NOT_COUNT, Spend, Transcript

#: Dollars for a million input tokens of an unpriced model, and so five times that for output.
CAUTIOUS_PRICE = 15
# The usual ratios between a model's prices, by which a CLI's own estimate is shared out.
_WEIGHT = Spend.input + Spend.cache_read * 0.1 + Spend.cache_write * 1.25 + Spend.output * 5
# A turn whose tokens were not reported has a share too.
_SHARE = sa.func.max(_WEIGHT, 1)
#: What budgets count.
CHARGED = sa.func.coalesce(Spend.cost, _WEIGHT * (CAUTIOUS_PRICE / 1e6))


@dataclass
class Reading:
    """What is new in one transcript."""

    source: Transcript
    offset: int
    replies: dict[str, tuple[Reply, float | None]] = field(default_factory=dict)
    quotas: list[Quota] = field(default_factory=list)
    failure: TurnFailed | None = None
    has_more: bool = False


def local_day(time: datetime) -> str:
    return time.astimezone().date().isoformat()


def note_transcript(uow: UnitOfWork, call: HookCall) -> None:
    run, path = call.run, call.report.transcript_path
    if path and not isinstance(call.report.signal, ToolStarted | ToolFinished):
        row = insert(Transcript).values(
            run_id=run.id, path=path, agent=run.agent, agent_kind=run.agent_kind
        )
        uow.session.execute(row.on_conflict_do_update(set_={"open": True}))


def count_one_shot(uow: UnitOfWork, shot: OneShotFinished) -> None:
    tokens = Tokens(
        shot.input_tokens, shot.cache_read_tokens, shot.cache_write_tokens, shot.output_tokens
    )
    is_uncounted = tokens == Tokens()
    if is_uncounted and shot.agent_kind != MAY_NOT_COUNT:
        return
    spend = Spend(
        id=f"one-shot:{new_id()}",
        time=uow.now,
        day=local_day(uow.now),
        agent=shot.agent,
        agent_kind=shot.agent_kind,
        model=shot.model or f"{shot.agent} default",
        purpose=shot.purpose,
        cost=shot.cost_usd or None,
        listed=is_uncounted,  # or its model's price would make it look free
        **asdict(tokens),
        **shot.subjects(),
    )
    uow.add(spend)
    uow.record(UsageRecorded(**shot.subjects()))


def store(
    uow: UnitOfWork, run: Run, readings: Sequence[Reading], status: Sequence[Meter | Quota]
) -> None:
    """The rows and the offsets commit together."""
    if uow.session.get(Run, run.id) is None:
        return
    for reading in readings:
        source = reading.source
        row = uow.session.get(Transcript, (run.id, source.path)) or uow.add(source)
        row.offset = reading.offset
        _store_replies(uow, run, reading)
        for quota in reading.quotas:
            allowances.note_quota(uow, source.agent, quota)
    changed = any(reading.replies for reading in readings)
    for record in status:
        if isinstance(record, Meter):
            changed |= _note_meter(uow, run, record)
        else:
            allowances.note_quota(uow, run.agent, record)
    if changed:
        _share_estimate(uow, run)
        uow.record(UsageRecorded(**run.subjects()))


def _store_replies(uow: UnitOfWork, run: Run, reading: Reading) -> None:
    rows = [
        {
            "id": reply.id,
            "time": reply.time,
            "day": local_day(reply.time),
            "agent": reading.source.agent,
            "agent_kind": reading.source.agent_kind,
            "model": reply.model[:200],
            "cost": cost,
            "listed": cost is not None,
            **asdict(reply.tokens),
            **run.subjects(),
        }
        for reply, cost in reading.replies.values()
    ]
    if not rows:
        return
    # A reply that is recorded as it streams has its final count on its last line.
    new = insert(Spend).excluded
    grown = {name: new[name] for name in (*asdict(Tokens()), "cost", "listed")}
    upsert = insert(Spend).on_conflict_do_update(set_=grown, where=new.output > Spend.output)
    uow.session.connection().execute(upsert, rows)


def _note_meter(uow: UnitOfWork, run: Run, meter: Meter) -> bool:
    row = uow.session.get(Transcript, (run.id, meter.transcript_path))
    if row is None or row.meter == meter.usd:
        return False
    row.metered += max(meter.usd - row.meter, 0)
    row.meter = meter.usd
    return True


def _share_estimate(uow: UnitOfWork, run: Run) -> None:
    """A CLI knows the price of a model that is too new for any list, but only tells the sum."""
    sums = sa.select(Transcript.agent_kind, sa.func.sum(Transcript.metered))
    for kind, metered in uow.session.execute(
        sums.where(Transcript.run_id == run.id, Transcript.metered > 0).group_by("agent_kind")
    ).all():
        own = Spend.run_id == run.id, Spend.agent_kind == kind, Spend.purpose.is_(None)
        listed, weight = uow.session.execute(
            sa.select(
                sa.func.total(Spend.cost).filter(Spend.listed),
                sa.func.total(_SHARE).filter(~Spend.listed),
            ).where(*own)
        ).one()
        if weight and metered > listed:
            share = _SHARE * ((metered - listed) / weight)
            uow.session.connection().execute(
                sa.update(Spend).where(*own, ~Spend.listed).values(cost=share)
            )
