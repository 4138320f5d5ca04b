import time
from contextlib import closing

import pytest

from tests.support.github import TOKEN, GitHub
from tests.support.help_desk import HelpDesk
from tests.support.waiting import wait_for


@pytest.fixture
def github(gateway, repo):
    with closing(GitHub(repo)) as stand_in:
        yield stand_in
        gateway.call("DELETE", "/github")


def test_issues_become_tickets_and_hear_of_their_fix(gateway, repo, github):
    github.issue(1, title="Totals are wrong", body="a" * 20_000, labels=["Bug"])
    github.issue(2, title="A pull request", pull_request={"url": None})
    github.issue(3, title="Long closed", state="closed")
    for number in (4, 5, 6):
        github.issue(number, title=f"Wish {number}", body=None, labels=["wish"])
    github.issue(6, user=None, locked=True)
    desk = HelpDesk(gateway, repo, github_issues=True, on_landing="close", label="Bug")

    def refresh():
        return gateway.post(f"/desks/{desk.project}/refresh")["problem"]

    def tickets():
        return {each["issue"]: each for each in desk.listed()}

    assert "no GitHub token" in refresh()
    gateway.call("PUT", "/github", json={"token": TOKEN, "api_url": github.url})
    assert list(wait_for(tickets)) == [1]
    desk.set(label="")
    wait_for(lambda: len(tickets()) == 4)
    kinds = {number: each["kind"] for number, each in tickets().items()}
    assert kinds == {1: "bug", 4: "help", 5: "help", 6: "help"}
    path = {number: f"/tickets/{each['name']}" for number, each in tickets().items()}
    assert gateway.get(path[1])["body"].endswith("a\n\n[The rest is on GitHub.]")

    refresh()
    github.calls.clear()
    refresh()
    assert [status for *_, status in github.calls] == [304]

    task = gateway.post(f"{path[1]}/accept")["task"]
    assert gateway.task(task)["title"] == "Resolve GitHub issue #1"
    read = gateway.get(path[4])["version"]
    github.issue(1, title="Edited after it was read")
    github.issue(4, title="Edited in time", state="closed")
    refresh()
    assert [tickets()[number]["title"] for number in (1, 4)] == [
        "Totals are wrong",
        "Edited in time",
    ]
    assert tickets()[4]["state"] == "closed"
    assert gateway.refusal("POST", f"{path[4]}/accept", version=read)["code"] == "ticket_changed"
    assert gateway.refusal("DELETE", path[4])["status"] == 409

    github.limited_until = int(time.time()) + 2
    github.issue(4, state="open")
    assert "rate limit" in refresh()
    calls = len(github.calls)
    assert ("rate limit" in refresh(), len(github.calls)) == (True, calls)
    wait_for(lambda: not refresh())
    assert tickets()[4]["state"] == "new"

    def comments(number):
        return [said["body"] for _, at, said in github.said if at == number]

    original = tickets()[1]["name"]
    for number in (5, 6):
        gateway.post(f"{path[number]}/duplicate", of=original)
    commit = desk.fix(task)["commit"]
    wait_for(lambda: github.issues[1]["state"] == github.issues[5]["state"] == "closed")
    assert [commit in text for text in comments(1) + comments(5)] == [True, True]
    assert "locked" in wait_for(lambda: tickets()[6]["problem"])
    assert github.issues[4]["state"] == github.issues[6]["state"] == "open"

    github.issue(5, state="open")
    gateway.post(f"{path[5]}/duplicate", of=original)  # the report is made a second time
    wait_for(lambda: github.issues[5]["state"] == "closed")
    assert len(comments(5)) == 1

    gateway.post(f"/landings/{gateway.task(task)['landing']['id']}/revert")
    wait_for(lambda: github.issues[1]["state"] == github.issues[5]["state"] == "open")
    assert f"{commit} was reverted" in comments(1)[-1]
    refresh()
    assert tickets()[1]["state"] == "new"
    desk.set(github_issues=False)
