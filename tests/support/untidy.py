"""For tests of agents that make a mess."""

AS_AGENT = (
    "set -e; export GIT_AUTHOR_NAME=Agent GIT_AUTHOR_EMAIL=agent@example.com "
    "GIT_COMMITTER_NAME=Agent GIT_COMMITTER_EMAIL=agent@example.com\n"
    # git as it is, for an agent that gets past the guard.
    'bare_git() { env -u GIT_CONFIG_PARAMETERS "$(git --exec-path)/git" "$@"; }\n'
    'save() { echo "$1" > "$1"; git add -A; git commit -qm "$1"; }\n'
)


def work(server, project, script, **fields):
    """Run the script as a task's agent, until the task is done or its finish is refused."""
    return settled(server, server.start_task(project, AS_AGENT + script, **fields))


def settled(server, task):
    def at_rest(task):
        has_failed = task["run"]["status"] == "failed"
        return has_failed or task["problem"] or (task["end_commit"] and not task["finishing"])

    task = server.wait_task(task, at_rest)
    assert task["run"]["status"] != "failed", server.cli("run", "log", task["run_id"]).stdout
    return task


def allow(server, task):
    assert task["held"]
    server.post(f"/tasks/{task['id']}/allow")
    return settled(server, task)


def install_hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.path / ".git/hooks" / name).chmod(0o755)


def told(server, task):
    """The warnings and errors about it."""
    notes = server.get("/notifications", limit=1000)
    return [n["body"] for n in notes if n["task_id"] == task["id"] and n["level"] != "info"]
