import signal
from datetime import datetime, timedelta

from dalang.runs.recovery.restarts import restart_due
from dalang.runs.runs.models import Process, RunStatus
from dalang.runs.runs.service import get_run
from tests.support.in_process import app_at
from tests.support.waiting import wait_for


def launches(server, task):
    return [
        (each["cause"], each["outcome"]) for each in server.get("/launches", task_id=task["id"])
    ]


def test_after_a_reboot_only_unfinished_work_restarts(own_server, repo):
    server, project = own_server, own_server.add_project(repo)
    script = "test -e draft && exit; echo words > draft; setsid sleep 7501"
    unfinished, cancelled, by_hand, paused = (server.start_task(project, script) for _ in range(4))
    finished = server.finish_task(project, "true")
    wait_for(lambda: len(server.running("7501")) == 4)
    server.post(f"/tasks/{cancelled['id']}/cancel")
    server.post(f"/tasks/{by_hand['id']}/done", confirm=True)
    assert server.post(f"/runs/{paused['run_id']}/pause")["status"] == "parked"
    server.kill()
    server.kill_tmux()

    server.start()

    done = server.wait_done(unfinished)
    assert (repo.show(done["end_commit"], "draft"), done["run_id"]) == (
        "words",
        unfinished["run_id"],
    )
    assert launches(server, unfinished) == [("recovery", "completed"), ("start", "interrupted")]
    present, vanished = server.get("/launches", task_id=unfinished["id"])[:2]
    assert (vanished["reconciled"], vanished["ended_at"]) == (True, None)
    assert not present["reconciled"]
    server.wait_status(by_hand, "parked")
    assert [len(launches(server, task)) for task in (cancelled, by_hand, paused, finished)] == [
        1
    ] * 4
    assert not server.running("7501")
    server.post(f"/runs/{paused['run_id']}/resume")
    server.wait_done(paused)


def test_restarts_keep_within_the_cap_which_a_person_may_exceed(new_server, repo):
    new_server.configure(runs={"max_automatic": 2})
    server = new_server.start()
    project = server.add_project(repo)
    tasks = [
        server.wait_status(server.start_task(project, "sleep 600"), "working") for _ in range(4)
    ]

    server.kill()
    server.kill_tmux()
    server.start()

    def held_back():
        runs = server.get("/runs", status="interrupted")
        return len(runs) == 2 and all("max_automatic" in run["detail"] for run in runs) and runs

    stopped, next_up = wait_for(held_back)
    assert server.post(f"/runs/{stopped['id']}/stop")["status"] == "exited"
    first, _ = server.get("/runs", live=True)
    server.post(f"/runs/{first['id']}/stop")
    wait_for(lambda: server.get(f"/runs/{next_up['id']}")["status"] == "working")
    assert sum(len(launches(server, task)) for task in tasks) == 7


def test_a_killed_agent_restarts(server, project):
    task = server.start_task(project, "test -e a && exit; touch a; exec sleep 7502")
    wait_for(lambda: server.running("7502"))[0].send_signal(signal.SIGKILL)
    server.wait_done(task)
    assert server.get("/launches", task_id=task["id"])[1]["exit_code"] == 137


def test_a_crash_loop_backs_off_and_ends_in_one_notification(new_server, repo):
    new_server.configure(recovery={"max_restarts": 3, "first_delay": 0.2})
    server = new_server.start()

    task = server.wait_status(server.start_task(server.add_project(repo), "kill -9 $$"), "failed")

    assert "after 3 restarts" in task["run"]["detail"]
    assert [cause for cause, _ in launches(server, task)] == ["recovery"] * 3 + ["start"]
    (note,) = server.get("/notifications", unread=True)
    assert (note["level"], note["run_id"]) == ("error", task["run_id"])
    server.post("/notifications/read", ids=[note["id"]])
    assert server.get("/notifications", unread=True) == []
    server.post(f"/runs/{task['run_id']}/resume")
    wait_for(lambda: len(launches(server, task)) == 8)


async def test_each_restart_waits_twice_as_long(new_server, repo):
    new_server.configure(recovery={"first_delay": 20})
    server = new_server.start()
    task = server.start_task(server.add_project(repo), "kill -9 $$")
    wait_for(
        lambda: launches(server, task) == [("recovery", "interrupted"), ("start", "interrupted")]
    )
    since = datetime.fromisoformat(server.task(task)["run"]["status_since"])
    server.stop()

    def pass_at(uow, seconds):
        uow.now = since + timedelta(seconds=seconds)
        return restart_due(uow)

    def crash_again(uow):
        run = get_run(uow, task["run_id"])
        run.process, run.status, run.status_since = Process.ENDED, RunStatus.INTERRUPTED, since

    async with app_at(server.home).running(reconcile=False) as app:
        assert await app.db.write(pass_at, 5) == 15
        assert await app.db.write(pass_at, 20) is None
        await app.db.write(crash_again)
        assert await app.db.write(pass_at, 5) == 35


def test_ctrl_c_is_not_a_crash(server, project):
    task = server.start_task(project, "exec sleep 7503")
    wait_for(lambda: server.running("7503"))
    server.tmux("send-keys", "-t", f"run-{task['run_id']}", "C-c")
    assert server.wait_status(task, "failed")["run"]["exit_code"] == 130
    assert launches(server, task) == [("start", "failed")]
