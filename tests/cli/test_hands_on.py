import sys

from tests.support.server import Server
from tests.support.shell import Shell


def test_a_task_is_opened_served_and_tried(user: Shell, server: Server) -> None:
    serve = f"{sys.executable} -m http.server -b 127.0.0.1 $DALANG_PORT"
    user.dalang("project", "set", "--preview", serve)
    task = server.finish_task(str(user.cwd), "echo a > a.txt")
    name, folder = task["id"], task["worktree"]

    assert user.dalang("task", "path", name) == folder
    assert user.dalang("task", "shell", name, stdin="echo $PWD $DALANG_PORT") == (
        f"{folder} {task['port']}"
    )
    assert user.with_env(EDITOR="ls -d").dalang("task", "open", name) == folder
    assert "no program" in user.refusal("task", "open", name, "--editor", "absent")
    assert f"localhost:{task['port']}" in user.dalang("task", "preview", name)
    assert "stopped" in user.dalang("task", "preview", name, "--stop")

    user.git("worktree", "add", "-qb", "side", "../side")
    side = user.within(user.cwd.with_name("side"))
    side.dalang("task", "try", name)
    assert (side.git("status", "-s"), user.git("status", "-s")) == ("?? a.txt", "")
    user.dalang("task", "try", "--undo")
    assert side.git("status", "-s") == ""
