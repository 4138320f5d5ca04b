"""What a release stored opens whole, and its replies keep every field that they had."""

from contextlib import closing

import pytest

from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.stored_homes import HOMES, unpack

#: Not stored, but worked out from today's date.
FOLLOWS_THE_CALENDAR = {"renews_on"}
#: Defaults that have changed since, as CHANGELOG.md says: each field, then and now.
NEW_DEFAULTS = [("permission_mode", "edits", "auto")]
KEEP_FOR_EVER = "\n[retention]\nworktree_days = 0\nhistory_days = 0\n"


def losses(then, now, where):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if (key, value, now.get(key)) in NEW_DEFAULTS:
                continue
            if key not in FOLLOWS_THE_CALENDAR or key not in now:
                yield from losses(value, now.get(key, "missing"), f"{where} {key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{where} {number}")
    elif then != now:
        yield f"{where}: {then!r} became {now!r}"


def test_a_lost_field_or_row_counts_and_a_new_field_does_not():
    assert list(losses([{"a": 1}], [{"a": 1, "b": 2}], "")) == []
    assert len(list(losses({"a": None, "rows": [1]}, {"rows": []}, ""))) == 2


@pytest.mark.integration
@pytest.mark.parametrize("archive", sorted(HOMES.glob("*.zip")), ids=lambda path: path.stem)
def test_a_stored_home_opens_whole_and_works(archive, tmp_path):
    with closing(Server(tmp_path)) as server:
        noted = unpack(archive, server.folder)
        with server.home.config.open("a") as config:
            config.write(KEEP_FOR_EVER)  # or the home would thin out as it grows old
        server.start()
        for path, then in noted["replies"].items():
            assert list(losses(then, server.call("GET", path), path)) == []

        for task in server.get("/tasks"):  # a filter reads what the migration stored
            assert task["id"] in [t["id"] for t in server.get("/tasks", outcome=task["outcome"])]
        assert server.client(noted["token"]).get("/api/tasks").is_success
        login = {"email": "admin@example.com", "password": noted["password"]}
        origin = {"Origin": server.url}
        assert server.client().post("/api/auth/login", json=login, headers=origin).is_success
        assert server.land({"id": noted["to_land"]})["state"] == "landed"
        assert "answer.txt" in Repo(server.folder / "shop").files("main")
