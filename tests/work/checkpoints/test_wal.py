from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dalang.core.errors import DalangError
from dalang.work.checkpoints import wal
from dalang.work.checkpoints.wal import Checkpoint, FanOut, Step, StepState
from tests.work.checkpoints.samples import FINISHED, UNFINISHED, WAL

seeded = settings(derandomize=True, deadline=None, database=None)
EXPECTED = Checkpoint(
    session="4f1c",
    updated=datetime(2026, 3, 14, 9, 26, tzinfo=UTC),
    steps=[
        Step(StepState.DONE, "Write the parser (pytest tests/parser)"),
        Step(StepState.IN_PROGRESS, "Wire up the café menu"),
        Step(StepState.TO_DO, "Document it"),
    ],
    next="Call the parser from menu.py",
    verify=["pytest tests/parser", "git status"],
)


def test_the_documented_layout() -> None:
    assert wal.parse(UNFINISHED) == EXPECTED
    assert EXPECTED.unfinished


@pytest.mark.parametrize("text", ["", wal.TEMPLATE, FINISHED])
def test_nothing_to_resume(text: str) -> None:
    checkpoint = wal.parse(text)
    assert not checkpoint.unfinished
    assert checkpoint.problems == []


@seeded
@given(
    label=st.sampled_from(["{}: {}", "## {}\n{}", "**{}:** {}", "- **{}**: {}", "{} = {}"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    bullet=st.sampled_from(["", "- ", "* ", "1. ", "\t-\u00a0"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n", "  \n"]),
    bom=st.sampled_from(["", "\ufeff"]),
    updated=st.sampled_from(
        ["20260314T0926Z", "2026-03-14 10:26 +01:00", "14/03/2026 09:26Z", "Mar 14, 2026 9:26 UTC"]
    ),
    data=st.data(),
)
def test_spelling_and_order_make_no_difference(label, case, bullet, newline, bom, updated, data):
    marks = zip((case("x"), "!", " "), EXPECTED.steps, strict=True)
    parts = [
        label.format(case("session"), "4f1c"),
        label.format(case("updated"), updated),
        label.format(case("chain"), "\n".join(f"{bullet}[{m}] {step.text}" for m, step in marks)),
        label.format(case("next"), EXPECTED.next),
        label.format(case("verify"), "\n".join(bullet + check for check in EXPECTED.verify)),
    ]
    text = bom + "\n".join(data.draw(st.permutations(parts))).replace("\n", newline)
    assert wal.parse(text) == EXPECTED


@seeded
@given(st.lists(st.sampled_from(["updated: ", "wf:", "- [", "]", "\n", "run=", "99"]) | st.text()))
def test_any_text_parses_and_never_hides_a_later_step(pieces: list[str]) -> None:
    assert wal.parse("".join(pieces) + "\n## chain\n- [ ] last").unfinished


def test_a_ticked_list_of_checks_is_not_the_chain() -> None:
    checkpoint = wal.parse("- [x] all\n## verify\n- [ ] make test\n- [docs](http://example.com)")
    assert not checkpoint.unfinished
    assert checkpoint.verify == ["make test", "[docs](http://example.com)"]


def test_a_fan_out_line() -> None:
    text = "- WF: code review run=a b runId=pending args=run.md done=1/3 harvested=partial"
    expected = FanOut("code review", "a b", "pending", "run.md", "1/3", "partial")
    assert wal.parse(text).fan_outs == [expected]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (UNFINISHED + "- more\n" * 26, "41 lines"),
        ("- [ ] step", "no `next`"),
        ("- [ ] step\nnext:\n- one\n- two", "one instruction"),
        ("next: go on", "no step"),
        ("updated: 01/02/2026", "day and month"),
        ("updated: teatime", "not a time"),
    ],
)
def test_problems_are_reported(text: str, problem: str) -> None:
    [found] = wal.parse(text).problems
    assert problem in found


@pytest.mark.parametrize(
    ("content", "cause"),
    [(UNFINISHED.encode("utf-16"), "not UTF-8"), (b"x" * 70_000, "over 64 KB")],
    ids=["utf-16", "huge"],
)
def test_an_unreadable_file_is_not_taken_for_an_empty_one(
    tmp_path: Path, content: bytes, cause: str
) -> None:
    (tmp_path / ".claude").mkdir()
    (tmp_path / WAL).write_bytes(content)
    with pytest.raises(DalangError, match=cause):
        wal.read(tmp_path)
