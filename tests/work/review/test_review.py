from pathlib import Path

import pytest

from dalang.work.review.lines import lines_of, locate
from dalang.work.review.models import Side
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

PATCH = (
    "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -7,3 +9,4 @@ def f():\n }\n-old\n+new\r\n+-- x\n }\n"
)


def comment(server: Server, task: dict, line: int, quote: str, text: str, **more: str) -> dict:
    fields = {"path": "poem.txt", "line": line, "quote": quote, "text": text} | more
    return server.post(f"/tasks/{task['id']}/comments", **fields)


def test_a_line_is_followed_only_while_it_cannot_be_mistaken() -> None:
    assert lines_of(PATCH, Side.OLD) == {7: "}", 8: "old", 9: "}"}
    lines = lines_of(PATCH, Side.NEW)
    assert lines == {9: "}", 10: "new", 11: "-- x", 12: "}"}
    asked = [(12, "}"), (3, "new"), (3, "}"), (10, "old")]
    assert [locate(lines, *place) for place in asked] == [12, 10, None, None]


def test_comments_follow_their_lines_and_go_as_one_message(server: Server, project: str) -> None:
    task = server.finish_task(project, r"printf 'one\ntwo\n' > poem.txt; echo new > README.md")
    url = f"/tasks/{task['id']}/comments"
    comment(server, task, 1, "one", "Louder")
    second = comment(server, task, 2, "two", "Typo")
    comment(server, task, 1, "# Sample", "Keep this", path="README.md", side="old")
    server.call("DELETE", f"{url}/{comment(server, task, 2, 'two', 'Never mind')['id']}")
    server.call("PATCH", f"{url}/{second['id']}", json={"text": "Rhyme it"})
    Repo(task["worktree"]).write({"poem.txt": "title\nONE\ntwo\n"})
    places = [(c["current_line"], c["outdated"]) for c in server.get(url)]
    assert places == [(1, False), (None, True), (3, False)]

    assert server.refusal("POST", f"{url}/send")["code"] == "run_ended"
    assert not any(c["sent"] for c in server.get(url))
    message = server.post(f"{url}/send", resume=True, note="Nearly there.")
    assert message["text"].split("\n\n")[1:] == [
        "Nearly there.",
        "README.md:1 (before your change)\n> # Sample\nKeep this",
        "poem.txt:1 (this line has changed since)\n> one\nLouder",
        "poem.txt:3\n> two\nRhyme it",
    ]
    wait_for(lambda: {(c["sent"], c["delivery"]) for c in server.get(url)} == {(True, "sent")})
    assert server.get(f"/runs/{task['id']}/prompt")["prompt"] == message["text"]


def test_a_review_wakes_a_parked_run_and_is_sent_once(server: Server, project: str) -> None:
    task = server.wait_status(server.start_task(project, "exec cat"), "working")
    url = f"/tasks/{task['id']}/comments"
    server.call("POST", f"/runs/{task['run_id']}/pause", params={"at_once": True})
    server.wait_status(task, "parked")
    sent = comment(server, task, 1, "one", "Louder")
    server.post(f"{url}/send")
    server.wait_status(task, "working")
    assert server.refusal("POST", f"{url}/send")["code"] == "nothing_to_send"
    assert server.refusal("PATCH", f"{url}/{sent['id']}", text="Softer")["status"] == 409
    assert len(server.get(f"/runs/{task['run_id']}/messages")) == 1


@pytest.mark.parametrize(
    "bad", [{"text": " \n"}, {"text": "x" * 10_001}, {"line": 0}, {"side": "left"}, {"path": "\0"}]
)
def test_a_bad_comment_is_refused(server: Server, bad: dict) -> None:
    fields = {"path": "f", "line": 1, "quote": "", "text": "Why?"} | bad
    assert next(iter(bad)) in server.refusal("POST", "/tasks/x/comments", **fields)["message"]


def test_what_a_viewer_saw_is_theirs_and_survives_gc(
    server: Server, project: str, repo: Repo
) -> None:
    task = server.finish_task(project, "echo one > poem.txt")
    url, poem = f"/tasks/{task['id']}", Path(task["worktree"]) / "poem.txt"
    poem.write_text("one\nnever committed\n")
    assert server.get(f"{url}/seen") is None
    assert server.refusal("PUT", f"{url}/seen", tree="1" * 40)["status"] == 422
    server.call("PUT", f"{url}/seen", json={"tree": server.get(f"{url}/diff")["after"]})
    assert server.get(f"{url}/unseen")["files"] == []

    poem.write_text("one\ntwo\n")
    repo.git("gc", "--quiet", "--prune=now")
    (changed,) = server.get(f"{url}/unseen")["files"]
    assert changed["patch"].endswith(" one\n-never committed\n+two\n")
    other = server.client(server.post("/tokens", name="t", capabilities=["tasks:read"])["token"])
    assert other.get(f"/api{url}/unseen").json()["files"][0]["kind"] == "added"


def test_what_is_unseen_leaves_out_the_work_of_others_that_was_merged_in(
    server: Server, project: str, repo: Repo
) -> None:
    lines = "".join(f"{number}\n" for number in range(20))
    repo.commit({"shared": lines, "fought": "old\n"})
    task = server.finish_task(project, "echo mine >> shared; echo mine > fought; touch seen")
    at, worktree = f"/tasks/{task['id']}", Repo(task["worktree"])
    server.call("PUT", f"{at}/seen", json={"tree": server.get(f"{at}/diff")["after"]})
    repo.commit({"theirs": "1\n", "shared": f"theirs\n{lines}", "fought": "theirs\n"})

    def unseen() -> dict[str, tuple[int, int]]:
        files = server.get(f"{at}/unseen")["files"]
        return {file["path"]: (file["additions"], file["deletions"]) for file in files}

    worktree.git("merge", "main", check=False)
    worktree.write({"fought": "both\n"})
    assert unseen() == {"fought": (1, 1)}
    worktree.commit({"fought": "both\n"})
    assert unseen() == {"fought": (1, 1)}
    server.call("PUT", f"{at}/seen", json={"tree": server.get(f"{at}/diff")["after"]})
    assert unseen() == {}
