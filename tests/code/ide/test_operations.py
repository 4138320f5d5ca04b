import json
from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for

#: Settles each conflict by keeping the lines of both sides.
KEEP_BOTH = """cat "$DALANG_PROMPT_FILE" >> "$DALANG_REPO/.git/told"
sed -i.orig '/^[<=>]/d' a && rm a.orig && git add a"""


def at_rest(server, operation):
    def rested():
        found = server.get(f"/git-operations/{operation['id']}")
        return found["state"] not in ("running", "resolving") and found

    return wait_for(rested, "the operation to come to rest")


def operate(server, project, kind, **fields):
    return at_rest(server, server.post(f"/projects/{project}/git-operations", kind=kind, **fields))


def steer(server, operation, action):
    return at_rest(server, server.post(f"/git-operations/{operation['id']}/{action}"))


def wait_tidy(repo):
    wait_for(lambda: not repo.git("branch", "--list", "dalang/*"), "its branch to go")
    assert len(repo.git("worktree", "list").splitlines()) == 1


@pytest.fixture
def untidy(repo):
    """Uncommitted work of each kind, which the test must leave as it is. The last commit but one
    adds `mistake`, and `topic` and `side` each have one commit on the first."""
    for name in ("topic", "side"):
        repo.commit_aside(name, repo.tip(), {name: "1"})
    for name in ("mistake", "later"):
        repo.commit({name: "1"})
    repo.write({"README.md": "staged\n", "untracked": "mine"})
    repo.git("add", "README.md")
    repo.write({"README.md": "unstaged\n"})
    yield repo
    assert repo.git("status", "--porcelain") == "MM README.md\n?? untracked"
    assert (repo.show("", "README.md"), repo.read("README.md")) == ("staged", "unstaged\n")
    wait_tidy(repo)


def test_a_dropped_commit_is_kept_in_a_copy(server, project, untidy):
    dropped = operate(server, project, "drop", revision=untidy.tip("HEAD^"))
    assert dropped["state"] == "done"
    assert "mistake" in untidy.files(dropped["copy_ref"])
    assert not (untidy.path / "mistake").exists()
    assert untidy.files() == {"README.md", "later"}


def test_a_merge_waits_for_a_file_that_is_in_the_way(server, project, untidy):
    untidy.write({"topic": "in the way"})
    blocked = operate(server, project, "merge", revision="topic")
    assert (blocked["state"], untidy.read("topic")) == ("blocked", "in the way")
    second = server.refusal(
        "POST", f"/projects/{project}/git-operations", kind="drop", revision="main"
    )
    assert "has not ended" in second["message"]
    (untidy.path / "topic").unlink()
    assert steer(server, blocked, "continue")["state"] == "done"
    assert "topic" in untidy.files()


def test_a_pull_merges_what_origin_has(server, project, untidy):
    untidy.with_origin().commit_aside("main", untidy.tip(), {"pulled": "1"})
    untidy.git("commit", "--quiet", "--only", "--allow-empty", "-m", "Ours")
    assert (
        json.loads(server.cli("git", "pull", "--json", cwd=untidy.path).stdout)["state"] == "done"
    )
    assert untidy.files() == {"README.md", "mistake", "later", "pulled"}


def test_a_rebased_branch_is_kept_in_a_copy(server, project, untidy):
    before = untidy.tip("side")
    rebased = operate(server, project, "rebase", branch="side", revision="main")
    assert (untidy.tip("side^"), untidy.tip(rebased["copy_ref"])) == (untidy.tip("main"), before)


def test_what_cannot_be_done_is_refused_at_once(server, project, repo):
    for name in ("topic", "side"):
        repo.commit_aside(name, repo.tip(), {name: "1"})
    repo.git("merge", "--no-ff", "--no-edit", "topic")
    for fields, status in (
        ({"kind": "drop", "revision": "main"}, 409),  # a merge
        ({"kind": "drop", "revision": "side"}, 409),
        ({"kind": "rebase", "revision": "--exec=touch written"}, 404),
        ({"kind": "merge", "revision": "side", "branch": "--force"}, 422),
    ):
        refusal = server.refusal("POST", f"/projects/{project}/git-operations", **fields)
        assert refusal["status"] == status


def test_a_conflict_waits_in_its_own_worktree_for_a_person(server, project, repo):
    repo.commit_aside("topic", repo.tip(), {"a": "theirs\n"})
    before = repo.commit({"a": "ours\n"})
    assert (
        steer(server, operate(server, project, "merge", revision="topic"), "abort")["state"]
        == "aborted"
    )
    wait_tidy(repo)

    merge = operate(server, project, "merge", revision="topic")
    assert (merge["conflicts"], repo.tip(), repo.read("a")) == (["a"], before, "ours\n")
    [_, listed] = server.get(f"/projects/{project}/worktrees")
    assert (listed["title"], len(listed["warnings"])) == ("Merge topic into main", 1)
    assert "Not yet resolved" in steer(server, merge, "continue")["reason"]
    worktree = Repo(merge["worktree"])
    worktree.git("add", "a")
    assert "markers" in steer(server, merge, "continue")["reason"]
    worktree.write({"a": "both\n"})
    worktree.git("add", "a")
    meanwhile = repo.commit({"b": "1"})

    overtaken = steer(server, merge, "continue")
    assert (overtaken["state"], repo.tip()) == ("failed", meanwhile)
    assert repo.show(overtaken["reason"].split()[-1].rstrip("."), "a") == "both"
    wait_tidy(repo)


def test_an_agent_gets_each_conflict_of_a_rebase_even_after_a_crash(new_server, repo):
    resolver = {"command": ["sh", "-c", KEEP_BOTH]}
    new_server.configure(agents={"resolver": resolver}, conflict_run={"agent": "resolver"})
    repo.git("branch", "topic")
    repo.commit({"a": "main\n"})
    repo.git("switch", "--quiet", "topic")
    repo.commit({"a": "one\n"})
    repo.commit({"a": "two\n"})
    server = new_server.start()
    project = server.add_project(repo, setup="false")
    rebase = server.post(f"/projects/{project}/git-operations", kind="rebase", revision="main")
    assert at_rest(server.restart(), rebase)["state"] == "conflict"

    resolved = server.cli("git", "resolve", rebase["id"], "--json")

    assert resolved.returncode == 0, resolved.stderr
    assert server.get(f"/runs/{json.loads(resolved.stdout)['run_id']}")["agent"] == "resolver"
    assert repo.tip("topic~2") == repo.tip("main")
    assert {"main", "two"} <= set(repo.read("a").split())
    assert repo.read(".git/told").count("These files conflict:\n- a") == 2
    wait_tidy(repo)


@pytest.mark.slow
@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_a_real_agent_resolves_a_merge_without_asking_leave(real_agent, repo):
    server = real_agent.server
    repo.commit_aside("topic", repo.tip(), {"a": "theirs\n"})
    repo.commit({"a": "ours\n"})
    merge = operate(server, server.add_project(repo), "merge", revision="topic")
    Path(merge["worktree"], "a").write_text("both\n")
    real_agent.model.when("These files conflict", {"shell": "git add a"}, {"say": "Resolved."})

    assert steer(server, merge, "resolve")["state"] == "done"
    assert (repo.read("a"), repo.tip("main^2")) == ("both\n", repo.tip("topic"))
    wait_tidy(repo)


def test_markers_are_found_in_conflicts_past_those_that_are_shown(server, project, repo):
    names = [f"file-{number:03}" for number in range(201)]
    repo.commit_aside("topic", repo.tip(), dict.fromkeys(names, "theirs"))
    before = repo.commit(dict.fromkeys(names, "ours"))
    operation = operate(server, project, "merge", revision="topic")
    assert operation["conflicts"] == names[:200]

    worktree = Repo(operation["worktree"])
    worktree.write(dict.fromkeys(operation["conflicts"], "settled"))
    worktree.git("add", "--all")

    assert "markers are still in file-200" in steer(server, operation, "continue")["reason"]
    assert repo.tip() == before
