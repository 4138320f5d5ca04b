import json
from datetime import UTC, datetime

import pytest

from dalang.automation.cron import firings
from dalang.core.schedules import next_time
from tests.support.in_process import app_at
from tests.support.waiting import wait_for


@pytest.mark.parametrize(
    ("schedule", "after", "expected"),
    [
        ("2:30 pm", "2027-01-10 12:00", ["01-10 13:30", "01-11 13:30"]),
        ("30 9 * * mon", "2027-01-10 12:00", ["01-11 08:30", "01-18 08:30"]),
        # Berlin's clocks skip 02:30 on 28 March, and show it twice on 31 October.
        ("02:30", "2027-03-27 12:00", ["03-28 01:00", "03-29 00:30"]),
        ("02:30", "2027-10-30 12:00", ["10-31 00:30", "11-01 01:30"]),
        ("02:30", "2027-10-31 01:10", ["11-01 01:30", "11-02 01:30"]),
    ],
)
def test_a_time_of_day_comes_once_a_day_through_daylight_saving(schedule, after, expected):
    first = next_time(schedule, "Europe/Berlin", datetime.fromisoformat(after).replace(tzinfo=UTC))
    second = next_time(schedule, "Europe/Berlin", first)
    assert [f"{due:%m-%d %H:%M}" for due in (first, second)] == expected


def test_a_job_needs_an_admin_and_a_time_that_comes(server, project):
    job = {"project": project, "title": "Tidy", "schedule": "02:30"}
    for change, words in (
        ({"schedule": "25:00"}, "not a time of day"),
        ({"schedule": "nightly"}, "five cron fields"),
        ({"schedule": "0 0 30 2 *"}, "day-of-month"),
        ({"timezone": "Jakarta"}, "not a time zone"),
        ({"agent": "nobody"}, "nobody"),
    ):
        assert words in server.refusal("POST", "/cron", **job | change)["message"]
    can = ["tasks:write", "runs:spawn"]
    token = server.post("/tokens", name="cron", capabilities=can)["token"]
    assert server.client(token).post("/api/cron", json=job).status_code == 403
    assert server.get("/cron", project=project) == []


async def test_missed_times_fire_once_and_a_job_never_overlaps_itself(own_server, repo, tmp_path):
    server, go = own_server, tmp_path / "go"
    project = server.add_project(repo, verify="true")
    script = f"until test -e {go}; do sleep 0.05; done; touch tidied"
    options = ("--at", "@daily", "--timezone", "asia/jakarta", "--body", script, "--land", "--json")
    job = json.loads(server.cli("cron", "add", "Tidy", "--project", project, *options).stdout)
    assert (job["timezone"], job["next_at"][11:16]) == ("Asia/Jakarta", "17:00")
    server.configure(automation={"paused": True})
    server.stop()
    async with app_at(server.home, days_later=3).running(reconcile=False) as app:
        await firings.run_due_jobs(app, "all")
        await firings.run_due_jobs(app, "all")
    path = f"/cron/{job['id']}/firings"

    [held] = server.start().get(path)
    assert (held["state"], "paused" in held["note"]) == ("waiting", True)
    server.cli("autopilot", "resume")
    task = {"id": wait_for(lambda: server.get(path)[0]["task_id"])}
    assert "still at work" in server.post(path)["note"]
    go.touch()

    server.wait_landing(task, "landed")
    assert "tidied" in repo.files()
    assert sorted(each["state"] for each in server.get(path)) == ["skipped", "started"]
    assert server.call("PATCH", f"/cron/{job['id']}", json={"enabled": False})["next_at"] is None
    server.call("DELETE", f"/cron/{job['id']}")
    assert (server.get("/cron"), len(server.get("/tasks"))) == ([], 1)
