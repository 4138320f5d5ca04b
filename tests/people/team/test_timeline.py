from uuid import uuid4

import pytest

from tests.support.repos import Repo


@pytest.fixture
def plan(server):
    """Adds cards that only this test's searches find, and gives their timeline."""
    mark = uuid4().hex

    def timeline(*cards, **query):
        for title, start, due, project in cards:
            server.post(
                "/cards", title=title, body=mark, start_date=start, due_date=due, project=project
            )
        return server.get("/board/timeline", q=mark, **query)

    return timeline


def spans(bars):
    return {bar["card"]["title"]: (bar["first"], bar["last"], bar["reversed"]) for bar in bars}


def test_reversed_missing_and_single_dates(server, plan, tmp_path):
    named_so, idle = (server.add_project(Repo.create(tmp_path / n)) for n in ("no-project", "idle"))
    empty = plan(("undated", None, None, idle))
    assert (empty["ticks"], empty["last"], empty["bars"]) == ([], None, [])
    found = plan(
        ("both", "2028-02-27", "2028-03-01", named_so),
        ("start", "2028-03-05", None, named_so),
        ("due", None, "2028-02-29", None),
        ("same", "2028-03-02", "2028-03-02", None),
        ("reversed", "2028-03-04", "2028-02-28", None),
    )
    assert spans(found["bars"]) == {
        "both": ("2028-02-27", "2028-03-01", False),
        "start": ("2028-03-05", "2028-03-05", False),
        "due": ("2028-02-29", "2028-02-29", False),
        "same": ("2028-03-02", "2028-03-02", False),
        "reversed": ("2028-02-28", "2028-03-04", True),
    }
    assert found["bars"][1]["card"]["start_date"] == "2028-03-04"
    assert [card["title"] for card in found["unscheduled"]] == ["undated"]
    assert (found["scale"], len(found["ticks"]), found["last"]) == ("day", 8, "2028-03-05")
    assert [(row["project_id"], row["span"]) for row in found["rows"]] == [
        (idle, None),
        (named_so, {"first": "2028-02-27", "last": "2028-03-05", "reversed": False}),
        (None, {"first": "2028-02-28", "last": "2028-03-04", "reversed": True}),
    ]
    for day in ("2027-02-30", "2027-01-31T00:00:00+07:00", 1800000000, "0027-01-31", ""):
        assert "due_date" in server.refusal("POST", "/cards", title="x", due_date=day)["message"]


def test_the_axis_has_at_most_120_ticks_and_lists_what_is_outside(plan):
    exact = plan(("first", "2027-01-01", "2027-04-30", None))
    assert (exact["scale"], len(exact["ticks"])) == ("day", 120)
    weeks = plan(("a day more", None, "2027-05-01", None))
    assert (weeks["scale"], weeks["ticks"][0], weeks["last"]) == (
        "week",
        "2026-12-28",
        "2027-05-02",
    )
    days = plan(scale="day", today="2020-01-01")
    assert (days["last"], list(spans(days["outside"]))) == ("2027-04-30", ["a day more"])
    later = plan(start="2027-05-01")
    assert (later["ticks"], list(spans(later["outside"]))) == (["2027-05-01"], ["first"])
    typos = ("past", "1900-01-01", None, None), ("future", None, "2999-12-31", None)
    months = plan(*typos, today="2027-03-15")
    assert (months["ticks"][0], months["last"]) == ("2025-07-01", "2035-06-30")
    assert (len(months["ticks"]), list(spans(months["outside"]))) == (120, ["past", "future"])
