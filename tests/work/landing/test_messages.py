"""The words with which work enters the history, and the names of branches."""

import json

PROMPT = "hey can you look at the thing"
FIX = "fix(core): round once\n\nTotals drifted.\n\nFixes #123\n\nReviewed-by: Ann <a@b.c>"
HOOK = """#!/bin/sh
grep -Eq '^(feat|fix|chore)' "$1" || { echo needs a type; exit 1; }
echo 'Change-Id: I1' >> "$1"
"""


def asked(server, project, script):
    """As `dalang do` adds it: its title is only the beginning of the prompt."""
    return server.start_task(project, f"# {PROMPT}\n{script}", title=f"# {PROMPT}")


def message(repo, revision="main"):
    return repo.git("log", "-1", "--format=%B", revision).strip()


def land(server, task, **options):
    server.post(f"/tasks/{task['id']}/land", **options)
    return server.wait_landing(task)["landing"]


def test_a_squash_keeps_the_agents_words_and_a_revert_quotes_them(server, repo, project):
    commit = "git -c user.name=A -c user.email=a@b commit -qm"
    script = (
        f"touch a; git add a; {commit} '{FIX}'; touch b; git add b; {commit} 'test: b'; touch c"
    )
    task = server.wait_done(asked(server, project, script))
    assert message(repo, task["branch"]).startswith("chore: add c\n")

    landed = land(server, task, method="squash")

    assert message(repo) == (
        "fix(core): round once\n\nTotals drifted.\n\n* test: b\n\nFixes #123\n\n"
        f"Reviewed-by: Ann <a@b.c>\nDalang-Task: {task['id']}"
    )
    server.post(f"/landings/{landed['id']}/revert")
    server.wait_landing(task, "reverted")
    land(server, task)
    assert repo.git("log", "-2", "--format=%s").splitlines() == [
        "chore: restore: fix(core): round once",
        "Revert: fix(core): round once",
    ]


def test_a_proposal_names_the_task_and_a_persons_words_win(server, repo, project):
    report = "touch a; dalang phase done --title 'Add a page' --message 'feat: add a page'"
    task = server.wait_done(asked(server, project, report))
    assert (task["title"], task["first_title"]) == ("Add a page", f"# {PROMPT}")
    assert server.cli("task", "message", task["id"]).stdout == "feat: add a page\n"
    renamed = server.cli("task", "edit", task["id"], "--title", "Pages", "--json")
    assert json.loads(renamed.stdout)["run"]["title"] == "Pages"

    server.cli("task", "land", task["id"], "--message", "feat: pages")

    server.wait_landing(task, "landed")
    subjects = repo.git("log", "--topo-order", "--format=%s").splitlines()
    assert subjects == ["feat: pages", "feat: add a page", "Start"]


def test_the_commit_msg_hook_refuses_and_edits(server, repo, project):
    repo.write({".git/hooks/commit-msg": HOOK})
    (repo.path / ".git/hooks/commit-msg").chmod(0o755)
    task = server.wait_task(asked(server, project, "touch a"), lambda task: task["held"])
    assert '"Add a"' in task["held"][0]
    assert "needs a type" in task["held"][0]
    server.call("PATCH", f"/tasks/{task['id']}", json={"commit_message": "feat: a"})
    server.post(f"/tasks/{task['id']}/done")
    server.wait_done(task)
    assert message(repo, task["branch"]).endswith("Change-Id: I1")

    assert "needs a type" in land(server, task, commit_message="Whatever")["reason"]
    assert land(server, task, commit_message="fix: a", method="rebase")["state"] == "landed"
    assert message(repo) == f"fix: a\n\nDalang-Task: {task['id']}\nChange-Id: I1"


def test_branches_are_named_by_the_template_and_take_none_of_the_users(server, repo):
    repo.git("config", "user.email", "12+Tess@users.example")
    repo.git("branch", "tess/cafe-menu")
    project = server.add_project(repo, branch_template="{user}/{slug}")

    tasks = [server.finish_task(project, "touch a", title="Café menu!") for _ in range(2)]

    assert [task["branch"] for task in tasks] == ["tess/cafe-menu-2", "tess/cafe-menu-3"]
    assert repo.tip("tess/cafe-menu") == repo.tip()
    for bad in ("{user}", "{slug}/{nope}", "a b/{id}", "{slug.x}"):
        refusal = server.refusal("PATCH", f"/projects/{project}", branch_template=bad)
        assert "branch_template" in refusal["message"]
