from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from dalang.automation.lead.admission import Rates
from dalang.automation.lead.verdicts import resolve_all
from dalang.core.errors import InvalidInput

LABELS = ["Postgres - relational", "Postgres replica", "SQLite: one file", "Redis", "2024"]


@pytest.mark.parametrize(
    ("named", "number"),
    [
        ("3", 3),
        ("4. Redis", 4),
        ("3) sqlite", 3),
        ("  postgres   REPLICA ", 2),
        ("Postgres", 1),
        ("SQLite", 3),
        ("Redis: it is fast", 4),
        ("red", 4),
        ("2024", 5),
    ],
)
def test_a_choice_is_found(named, number):
    assert resolve_all(LABELS, [named]) == [LABELS[number - 1]]


@pytest.mark.parametrize("named", ["Post", "MySQL", "3. Redis", "0", "6", "", "Redis or SQLite"])
def test_an_ambiguous_or_invented_choice_is_not_guessed(named):
    with pytest.raises(InvalidInput):
        resolve_all(LABELS, ["Redis", named])


def test_runs_may_call_in_bursts_and_then_at_a_rate():
    now = datetime.now(UTC)
    rates = Rates(SimpleNamespace(clock=lambda: now))
    assert [rates.take("one") for _ in range(6)] == [0, 0, 0, 0, 0, 10]
    assert [rates.take(f"run {n}") for n in range(16)] == [0] * 15 + [0.5]
    now += timedelta(seconds=10)
    rates.prune()
    assert [rates.take("one") for _ in range(2)] == [0, 10]
