"""The board's cards on an axis of calendar days. No time of day is involved, so no zone is."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import get_args

from dalang.core.unit_of_work import UnitOfWork
from dalang.people.team.schemas import (
    CardOut,
    DaySpan,
    Scale,
    TeamTimeline,
    TimelineBar,
    TimelineFilter,
    TimelineRow,
)
from dalang.people.team.views import show_board

MOST_TICKS = 120
_TICKS_BEFORE_TODAY = 20


def show_timeline(uow: UnitOfWork, wanted: TimelineFilter) -> TeamTimeline:
    board = show_board(uow, wanted)
    cards = [card for column in board for card in column.cards]
    bars = sorted(filter(None, map(_bar, cards)), key=lambda bar: (bar.first, bar.last))
    scale, ticks = _axis(_span(bars), wanted, wanted.today or uow.now.date())

    def is_inside(bar: TimelineBar) -> bool:
        return _tick_of(bar.first, scale) < ticks.stop and _tick_of(bar.last, scale) >= ticks.start

    return TeamTimeline(
        scale=scale,
        ticks=[_first_day(tick, scale) for tick in ticks],
        last=date.fromordinal(_first_day(ticks.stop, scale).toordinal() - 1) if ticks else None,
        bars=[bar for bar in bars if is_inside(bar)],
        outside=[bar for bar in bars if not is_inside(bar)],
        unscheduled=[card for card in cards if not (card.start_date or card.due_date)],
        rows=_rows(cards, bars),
        left_out=sum(column.total for column in board) - len(cards),
    )


def _bar(card: CardOut) -> TimelineBar | None:
    if not (days := [day for day in (card.start_date, card.due_date) if day]):
        return None
    return TimelineBar(card=card, first=min(days), last=max(days), reversed=days[-1] < days[0])


def _span(bars: Sequence[TimelineBar]) -> DaySpan | None:
    if not bars:
        return None
    first, last = min(bar.first for bar in bars), max(bar.last for bar in bars)
    return DaySpan(first=first, last=last, reversed=any(bar.reversed for bar in bars))


def _rows(cards: Sequence[CardOut], bars: Sequence[TimelineBar]) -> list[TimelineRow]:
    bars_of = defaultdict[str | None, list[TimelineBar]](list)
    for bar in bars:
        bars_of[bar.card.project_id].append(bar)
    projects = sorted({card.project_id for card in cards}, key=lambda each: (each is None, each))
    return [TimelineRow(project_id=each, span=_span(bars_of[each])) for each in projects]


def _axis(whole: DaySpan | None, wanted: TimelineFilter, today: date) -> tuple[Scale, range]:
    """The ticks, as numbers that `_first_day` turns into days."""
    if whole is None:
        return wanted.scale or "day", range(0)
    for scale in [wanted.scale] if wanted.scale else get_args(Scale):
        first = _tick_of(wanted.start or whole.first, scale)
        end = max(_tick_of(whole.last, scale), first) + 1
        if end - first <= MOST_TICKS:
            return scale, range(first, end)
    if wanted.start is None:
        first = min(max(first, _tick_of(today, scale) - _TICKS_BEFORE_TODAY), end - MOST_TICKS)
    return scale, range(first, first + MOST_TICKS)


def _tick_of(day: date, scale: Scale) -> int:
    if scale == "month":
        return day.year * 12 + day.month - 1
    return (day.toordinal() - 1) // (7 if scale == "week" else 1)  # day 1 was a Monday


def _first_day(tick: int, scale: Scale) -> date:
    if scale == "month":
        return date(tick // 12, tick % 12 + 1, 1)
    return date.fromordinal(tick * (7 if scale == "week" else 1) + 1)
