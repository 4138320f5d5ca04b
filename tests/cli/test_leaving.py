from pathlib import Path

from tests.support.server import Server
from tests.support.shell import Shell
from tests.support.waiting import wait_for


def test_leaving_keeps_only_unlanded_work_until_told_otherwise(user: Shell, server: Server) -> None:
    def refs() -> set[str]:
        return set(user.git("for-each-ref", "--format=%(refname:strip=2)").split())

    project = str(user.cwd)
    user.git("branch", "mine")
    landed = server.finish_task(project, "echo a > a")
    server.post(f"/tasks/{landed['id']}/land", method="squash")
    server.wait_landing(landed, "landed")
    ready = server.finish_task(project, "echo b > b")
    live = server.start_task(project, "echo c > c; exec sleep 600")
    wait_for(Path(server.wait_status(live, "working")["worktree"], "c").exists)
    kept = {ready["branch"], f"{live['branch']}-uncommitted"}

    before = user.json("project", "leave", "--preview")
    assert {each["name"] for each in before["kept"]} == kept
    assert "--yes" in user.refusal("project", "leave")
    assert server.task(live)["run"]["status"] == "working"

    user.dalang("project", "leave", "--yes")
    assert refs() == {"main", "mine", *kept}
    assert user.git("show", f"{live['branch']}-uncommitted:c") == "c"
    assert len(user.git("worktree", "list").splitlines()) == 1

    user.dalang("project", "leave", "--discard-unlanded", "--yes")
    assert (refs(), user.git("status", "-s")) == ({"main", "mine"}, "")
