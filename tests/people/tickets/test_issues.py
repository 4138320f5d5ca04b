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


def log_in(gateway, github):
    gateway.call("PUT", "/github", json={"token": TOKEN, "api_url": github.url})


class IssueDesk(HelpDesk):
    def refresh(self):
        """What went wrong, if anything."""
        return self.server.post(f"/desks/{self.project}/refresh")["problem"]

    def issues(self):
        return {each["issue"]: each for each in self.listed()}

    def path(self, issue):
        return f"/tickets/{self.issues()[issue]['name']}"

    def accept(self, issue):
        return self.server.post(f"{self.path(issue)}/accept")["task"]

    def join(self, issue, original):
        self.server.post(f"{self.path(issue)}/duplicate", of=self.issues()[original]["name"])


@pytest.fixture
def desk(gateway, repo, github):
    """It has taken in issues 1 and 2."""
    github.issue(1, title="Totals are wrong", body="a" * 20_000, labels=["Bug"])
    github.issue(2, title="A wish", body=None, labels=["wish"])
    log_in(gateway, github)
    desk = IssueDesk(gateway, repo, github_issues=True, on_landing="close")
    desk.refresh()
    yield desk
    desk.set(github_issues=False)


def comments(github, number):
    return [said["body"] for _, at, said in github.said if at == number]


def wait_state(github, state, *numbers):
    wait_for(lambda: all(github.issues[number]["state"] == state for number in numbers))


def test_issues_wait_for_a_login_and_are_chosen_by_label(gateway, repo, github):
    github.issue(1, title="Totals are wrong", labels=["Bug"])
    github.issue(2, title="A wish", labels=["wish"])
    desk = IssueDesk(gateway, repo, github_issues=True, label="Bug")
    assert "no GitHub token" in desk.refresh()
    log_in(gateway, github)
    assert list(wait_for(desk.issues)) == [1]
    desk.set(label="")
    wait_for(lambda: len(desk.issues()) == 2)
    desk.set(github_issues=False)


def test_open_issues_become_tickets(gateway, desk, github):
    github.issue(3, title="A pull request", pull_request={"url": None})
    github.issue(4, title="Long closed", state="closed")
    github.issue(5, title="Its author has left", user=None)
    desk.refresh()
    assert {n: each["kind"] for n, each in desk.issues().items()} == {
        1: "bug",
        2: "help",
        5: "help",
    }
    assert gateway.get(desk.path(1))["body"].endswith("a\n\n[The rest is on GitHub.]")


def test_a_look_that_finds_nothing_new_costs_no_quota(desk, github):
    desk.refresh()
    github.calls.clear()
    desk.refresh()
    assert [status for *_, status in github.calls] == [304]


def test_a_ticket_follows_its_issue_only_until_it_is_accepted(gateway, desk, github):
    assert gateway.task(desk.accept(1))["title"] == "Resolve GitHub issue #1"
    read = gateway.get(path := desk.path(2))["version"]
    github.issue(1, title="Edited after it was read")
    github.issue(2, title="Edited in time", state="closed")
    desk.refresh()
    assert [desk.issues()[n]["title"] for n in (1, 2)] == ["Totals are wrong", "Edited in time"]
    assert desk.issues()[2]["state"] == "closed"
    assert gateway.refusal("POST", f"{path}/accept", version=read)["code"] == "ticket_changed"
    assert gateway.refusal("DELETE", path)["status"] == 409


def test_what_happens_during_a_rate_limit_is_read_after_it(gateway, desk, github):
    github.issue(2, state="closed")
    desk.refresh()
    github.limited_until = int(time.time()) + 3600
    github.issue(2, state="open")
    assert "rate limit" in desk.refresh()
    calls = len(github.calls)
    assert ("rate limit" in desk.refresh(), len(github.calls)) == (True, calls)
    github.limited_until = 0
    # Another address makes another client, which knows of no limit.
    github.url = github.url.replace("127.0.0.1", "localhost")
    log_in(gateway, github)
    assert (desk.refresh(), desk.issues()[2]["state"]) == (None, "new")


def test_an_issue_and_its_duplicates_hear_of_the_fix_once(desk, github):
    github.issue(3, title="Locked", locked=True)
    github.issue(4, title="Another matter")
    desk.refresh()
    task = desk.accept(1)
    for number in (2, 3):
        desk.join(number, 1)
    commit = desk.fix(task)["commit"]
    wait_state(github, "closed", 1, 2)
    assert [commit in text for text in comments(github, 1) + comments(github, 2)] == [True, True]
    assert "locked" in wait_for(lambda: desk.issues()[3]["problem"])
    assert github.issues[3]["state"] == github.issues[4]["state"] == "open"

    github.issue(2, state="open")
    desk.join(2, 1)  # the report is made a second time
    wait_state(github, "closed", 2)
    assert len(comments(github, 2)) == 1


def test_a_revert_reopens_the_issue_and_its_duplicates(gateway, desk, github):
    task = desk.accept(1)
    desk.join(2, 1)
    landing = desk.fix(task)
    wait_state(github, "closed", 1, 2)
    gateway.post(f"/landings/{landing['id']}/revert")
    wait_state(github, "open", 1, 2)
    assert f"{landing['commit']} was reverted" in comments(github, 1)[-1]
    desk.refresh()
    assert desk.issues()[1]["state"] == "new"


def test_a_fix_on_a_side_branch_closes_its_issue_once_the_base_has_it(gateway, desk, repo, github):
    repo.git("branch", "side")
    task = desk.accept(1)
    gateway.post(f"/tasks/{task['id']}/start")
    gateway.post(f"/tasks/{gateway.wait_done(task)['id']}/land", target="side")
    gateway.wait_landing(task, "landed")
    desk.fix(desk.accept(2))  # a later report, by which the first has had its turn
    wait_state(github, "closed", 2)
    assert (github.issues[1]["state"], comments(github, 1)) == ("open", [])

    repo.git("merge", "--no-edit", "side")
    wait_state(github, "closed", 1)
    assert len(comments(github, 1)) == 1
