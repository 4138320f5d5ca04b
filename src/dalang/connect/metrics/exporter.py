"""Every label's values are a fixed set: no id, name or path that a caller chose is among them."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Histogram,
    Info,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy.orm import InstrumentedAttribute

from dalang import __version__
from dalang.connect.webhooks.api import Delivery, DeliveryState
from dalang.core.app import App
from dalang.core.traffic import Traffic
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.api import Question, QuestionKind, QuestionState
from dalang.runs.runs.api import Run, RunStatus
from dalang.work.landing.api import Landing, LandingState
from dalang.work.tasks.api import Stage, Task, WorkOutcome
from dalang.work.usage.api import Spend

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4


class Exporter(Collector):
    def __init__(self, app: App) -> None:
        self._app, self._registry = app, CollectorRegistry()
        self._stored: list[Metric] = []
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        Info("dalang", "The version.", registry=self._registry).info({"version": __version__})
        self._requests = Counter(
            "dalang_http_requests",
            "Requests since the first scrape.",
            ["route", "status"],
            registry=self._registry,
        )
        self._seconds = Histogram(
            "dalang_http_response_seconds",
            "The time until a reply begins. Some routes wait by design.",
            registry=self._registry,
        )
        app.resource(Traffic).count = self._count

    def _count(self, route: str | None, status: int, seconds: float) -> None:
        self._requests.labels(route or "other", status).inc()
        self._seconds.observe(seconds)

    def collect(self) -> Iterable[Metric]:
        yield from self._stored
        yield CounterMetricFamily("dalang_events", "Events logged.", self._app.events.last_id)

    async def scrape(self) -> bytes:
        self._stored = await self._app.db.read(lambda uow: list(_from_database(uow)))
        return generate_latest(self._registry)


def _from_database(uow: UnitOfWork) -> Iterator[Metric]:
    def tally(
        name: str,
        about: str,
        column: InstrumentedAttribute[Any],
        values: type[StrEnum],
        *where: sa.ColumnElement[bool],
    ) -> Metric:
        query = sa.select(column, sa.func.count()).where(*where).group_by(column)
        counts = dict(uow.session.execute(query).all())
        gauge = GaugeMetricFamily(f"dalang_{name}", about, labels=[column.expression.name])
        for value in values:  # an absent series would read as no data, and not as none
            gauge.add_metric([value.value], counts.get(value, 0))
        return gauge

    def one(name: str, about: str, value: float) -> Metric:
        return GaugeMetricFamily(f"dalang_{name}", about, value)

    kept, is_open = Task.deleted_at.is_(None), Question.state == QuestionState.OPEN
    yield tally("tasks", "Tasks that are not deleted.", Task.stage, Stage, kept)
    listed = (kept, Task.attempt_of.is_(None))
    yield tally("task_outcomes", "By outcome.", Task.stored_outcome, WorkOutcome, *listed)
    yield tally("runs", "Runs.", Run.status, RunStatus)
    yield tally("landings", "Landings.", Landing.state, LandingState)
    yield tally("open_questions", "Unanswered questions.", Question.kind, QuestionKind, is_open)
    yield tally("webhook_deliveries", "Deliveries on record.", Delivery.state, DeliveryState)
    unapproved = uow.count(Task, ~Task.approved, kept, Task.stage == Stage.BACKLOG)
    yield one("unapproved_tasks", "Tasks that wait for approval.", unapproved)
    spent = uow.session.scalar(sa.select(sa.func.sum(Spend.cost))) or 0
    yield one("estimated_cost_dollars", "Of all priced usage. A new price can lower it.", spent)
