def add(server, project, *after):
    ids = [task["id"][:8] for task in after]
    return server.post("/tasks", project=project, title="Next", body="true", after=ids)


def reasons(server, task):
    return [blocker["reason"] for blocker in server.get(f"/tasks/{task['id']}/blockers")]


def test_a_task_is_ready_once_the_others_work_is_on_its_base(server, repo, project):
    first = server.post("/tasks", project=project, title="First", body="touch a")
    second = add(server, project, first, first)
    start = f"/tasks/{second['id']}/start"
    assert (second["after"], reasons(server, second)) == ([first["id"]], ["unfinished"])

    server.post(f"/tasks/{first['id']}/start")
    server.wait_done(first)

    assert reasons(server, second) == ["unmerged"]
    assert "not on main yet" in server.refusal("POST", start)["message"]
    assert "start" not in server.get("/tasks", project=project)[0]["actions"]
    assert "not on main yet" in server.task(second)["obstacle"]
    repo.git("merge", "--quiet", f"dalang/{first['id']}")
    assert "start" in server.task(second)["actions"]
    server.post(start)
    assert "a" in repo.files(server.wait_done(second)["end_commit"])


def test_only_an_admin_can_force_a_blocked_task(server, project):
    blocked = add(server, project, add(server, project))
    token = server.post("/tokens", name="starter", capabilities=["runs:spawn"])["token"]
    start = f"/api/tasks/{blocked['id']}/start"
    assert server.client(token).post(start, json={"force": True}).status_code == 403
    assert server.http.post(start, json={"force": True}).status_code == 202


def test_deleting_or_closing_without_work_releases_but_cancelling_does_not(server, project):
    deleted, closed, cancelled = (add(server, project) for _ in range(3))
    last = add(server, project, deleted, closed, cancelled)

    server.call("DELETE", f"/tasks/{deleted['id']}")
    server.post(f"/tasks/{closed['id']}/done")
    server.post(f"/tasks/{cancelled['id']}/cancel")

    server.wait_task(closed, lambda task: not task["finishing"])
    (blocker,) = server.get(f"/tasks/{last['id']}/blockers")
    assert (blocker["id"], "was cancelled" in blocker["explanation"]) == (cancelled["id"], True)


def test_circles_are_refused(server, project):
    first = add(server, project)
    last = add(server, project, add(server, project, first))

    for task in (first, last):
        refusal = server.refusal("PATCH", f"/tasks/{first['id']}", after=[task["id"]])
        assert refusal["code"] == "dependency_cycle"

    assert server.task(first)["after"] == []


def test_a_restored_task_has_its_followers_back_unless_that_makes_a_circle(server, project):
    first = add(server, project)
    middle = add(server, project, first)
    follower, leader = add(server, project, middle), add(server, project, middle)
    at = f"/tasks/{middle['id']}"
    server.call("DELETE", at)
    assert server.get(at, deleted=True)["actions"] == ["restore"]
    server.call("PATCH", f"/tasks/{first['id']}", json={"after": [leader["id"]]})

    assert server.post(f"{at}/restore")["after"] == [first["id"]]

    assert [server.task(task)["after"] for task in (follower, leader)] == [[middle["id"]], []]
