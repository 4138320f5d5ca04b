"""The short form of `python -m bench.drill`."""

import re
from pathlib import Path

import pytest

import dalang
from bench.drill.drill import CRASH_POINTS, Drill


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_nothing_is_lost_doubled_or_leaked(tmp_path):
    with Drill(tmp_path.resolve()) as drill:
        drill.kill_at_named_points()
        drill.kill_at_random(seed=1, tasks=2, kills=6)
        faults = drill.finish()
    assert {kind: found for kind, found in faults.items() if found} == {}
    assert drill.kills.total() == len(CRASH_POINTS) + 6


def test_the_drill_knows_every_crash_point():
    source = "".join(file.read_text() for file in Path(dalang.__file__).parent.rglob("*.py"))
    # These are met in the tests of their own features.
    elsewhere = {
        "goal.checked",
        "migration.uncommitted",
        "question.key_pressed",
        "lead.decided",
        "mail.taken",
        "prompt.pasted",
        "pull.opened",
        "pull.pushed",
        "pull.read",
        "try.written",
        "usage.read",
    }
    assert set(re.findall(r'crash_point\("(.+?)"\)', source)) == {*CRASH_POINTS, *elsewhere}
