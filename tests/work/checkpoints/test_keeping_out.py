"""A task's checkpoint never reaches the target, and never conflicts."""

from pathlib import Path

WAL = ".claude/WAL.md"
COMMIT = "git add -A; git -c user.name=a -c user.email=a@b.c commit --quiet -m"
NOTE = f"mkdir -p .claude; echo $DALANG_TASK_ID $$ $(ls) > {WAL}"


def test_an_uncommitted_checkpoint_stays_in_snapshots_even_if_ignored(server, repo, project):
    repo.commit({".gitignore": ".claude/\n"})
    task = server.finish_task(project, f"{NOTE}; touch a")
    assert [file["path"] for file in server.get(f"/tasks/{task['id']}/diff")["files"]] == ["a"]

    server.land(task)

    server.wait_task(task, lambda t: t["worktree"] is None)
    assert WAL not in repo.files("main") | repo.files(task["branch"])
    assert WAL in repo.files(server.get(f"/tasks/{task['id']}/snapshots")[0]["commit"])


def test_committed_checkpoints_are_taken_out_of_every_commit(server, repo, project):
    repo.commit({WAL: "the user's own\n"})
    script = f"""
        {NOTE}; {COMMIT} 'wal: flush 20300131T1405'
        touch one-$DALANG_TASK_ID; {NOTE}; {COMMIT} 'Real work'
        mkdir -p .claude/workflows/runs/x .claude/agent-memory
        touch .claude/workflows/runs/x/run.md .claude/agent-memory/$DALANG_TASK_ID
        {COMMIT} 'wal: pause'
        touch two-$DALANG_TASK_ID; {NOTE}; git add -A
    """
    tasks = [server.finish_task(project, script, title="Leftovers") for _ in range(2)]
    start = repo.tip()

    assert [server.land(task)["state"] for task in tasks] == ["landed", "landed"]

    subjects = repo.git("log", "--no-merges", "--format=%s", f"{start}..main").splitlines()
    assert sorted(set(subjects)) == [
        *sorted(f"Add two-{task['id']}" for task in tasks),
        "Real work",
        "Save the agent's notes",
    ]
    assert repo.git("log", "--full-history", f"{start}..", "--", WAL, ".claude/workflows") == ""
    assert repo.read(WAL) == "the user's own\n"
    for task in tasks:
        names = {f"{prefix}{task['id']}" for prefix in ("one-", "two-", ".claude/agent-memory/")}
        assert names <= repo.files()
        assert repo.tip(task["branch"]) == task["end_commit"]


def test_a_task_that_merged_the_target_keeps_the_targets_checkpoint(
    server, repo, project, tmp_path
):
    script = f"""
        touch a; {NOTE}; {COMMIT} 'Work'; touch {tmp_path}/ready
        until git cat-file -e main:b; do sleep 0.05; done
        git -c user.name=a -c user.email=a@b.c merge --quiet --no-edit -X ours main
    """
    task = server.start_task(project, script)
    server.wait_task(task, lambda _: Path(tmp_path, "ready").exists())
    repo.commit({"b": "", WAL: "newer\n"})

    assert server.land(server.wait_done(task))["state"] == "landed"

    assert (repo.files(), repo.read(WAL)) == ({"README.md", "a", "b", WAL}, "newer\n")
