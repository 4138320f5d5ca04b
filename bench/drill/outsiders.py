"""`--everything`: people outside the team, and a host, take part in the drill too.

They have a project of their own, whose work lands through pull requests.
"""

import json
import time
from collections import Counter
from contextlib import ExitStack, closing
from itertools import cycle
from pathlib import Path

import httpx2

from bench.drill.person import Json, ServerAway, call
from dalang.runs.worktrees.ports import free_port
from tests.support.gateway import host_token, open_gateway, scripted_machine
from tests.support.github import TOKEN, GitHub
from tests.support.help_desk import HelpDesk
from tests.support.portal import PortalClient
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.ssh_host import SshHost
from tests.support.stand_in import passing_for_claude

#: Slow enough for a kill to find it at work.
_ANSWERER = passing_for_claude('sleep 1; echo "$0"')
_ANSWER = "It is going well."
_SECONDS_BETWEEN_VISITS = 6


class Outsiders(ExitStack):
    """The help center, GitHub's issues and pull requests, the portal, the assistant and a host."""

    def __init__(self, server: Server, folder: Path) -> None:
        super().__init__()
        self.server, self.machine = server, self.enter_context(scripted_machine())
        answerer = ["sh", "-c", _ANSWERER, json.dumps({"result": _ANSWER})]
        server.configure(
            agents={"answerer": {"kind": "claude", "command": answerer}},
            portal={"agent": "answerer", "asks": 1000},
            pulls={"poll_seconds": 2},
            tickets={"poll_seconds": 2},
        )
        server.kill()
        # The help center's port must be the same after each restart.
        open_gateway(server, self.machine.url, port=free_port(), messages_per_minute=1000)
        self.github = self.enter_context(closing(GitHub(repo := Repo.create(folder / "shop"))))
        server.call("PUT", "/github", json={"token": TOKEN, "api_url": self.github.url})
        self.desk = HelpDesk(server, repo, help_center=True, github_issues=True, on_landing="close")
        path = f"/projects/{self.desk.project}"
        server.call("PUT", f"{path}/autopilot", json={"enabled": True, "land": True})
        server.call("PATCH", f"{path}/landing-policy", json={"destination": "pull-request"})
        token = PortalClient(server, self.desk.project).token
        self.client = self.enter_context(server.client(token))
        server.post("/assistants", email="seeker@example.com", user_id="seeker")
        self.seeker = self.enter_context(server.client(host_token("seeker")))
        self.host = self.enter_context(closing(SshHost(folder / "host"))).register(server)
        #: Only what got a success reply is here: it must never be lost.
        self.kept: dict[str, list[str]] = {"tickets": [], "chats": [], "turns": [], "audits": []}
        visits = (self._open_issue, self._file_ticket, self._ask, self._chat, self._audit_host)
        self._visits, self._last_visit = cycle(visits), 0.0

    def step(self) -> None:
        if (now := time.monotonic()) > self._last_visit + _SECONDS_BETWEEN_VISITS:
            self._last_visit = now
            next(self._visits)(f"Visit at {now:.0f}")
            self.follow_up()

    def _open_issue(self, words: str) -> None:
        self.github.issue(1000 + len(self.github.issues), title=words)

    def _file_ticket(self, words: str) -> None:
        try:
            reply = self.desk.send(words).raise_for_status()
        except httpx2.TransportError as error:
            raise ServerAway from error
        self.kept["tickets"].append(f"{self.desk.project}-{reply.json()['number']}")

    def _ask(self, words: str) -> None:
        path = f"/portal/projects/{self.desk.project}/chats"
        self.kept["chats"].append(
            call(self.client, "POST", path, {"kind": "ask", "text": words})["id"]
        )

    def _chat(self, words: str) -> None:
        if call(self.seeker, "GET", "/v1/chat")["state"] == "idle":
            self.kept["turns"].append(
                call(self.seeker, "POST", "/v1/chat", {"message": words})["run_id"]
            )

    def _audit_host(self, _words: str) -> None:
        self.kept["audits"].append(call(self.server.http, "POST", f"{self.host}/audits")["id"])

    def follow_up(self) -> None:
        """The team accepts each issue, approves its task and merges its pull request."""
        for ticket in self._tickets():
            if ticket["issue"] and ticket["task"] is None:
                call(self.server.http, "POST", f"/tickets/{ticket['id']}/accept")
            elif ticket["issue"] and ticket["task"]["state"] == "needs_approval":
                call(self.server.http, "POST", f"/tasks/{ticket['task']['id']}/approval")
        for pull in self.github.pulls:
            if pull["state"] == "open":
                self.github.squash(pull["number"])

    def _tickets(self) -> list[Json]:
        return call(self.server.http, "GET", f"/tickets?project={self.desk.project}&limit=1000")

    def unfinished_issues(self) -> list[str]:
        """Each must have one ticket, one pull request and one comment, and be closed."""
        self.follow_up()
        tickets = Counter(ticket["issue"] for ticket in self._tickets())
        pulls = Counter(int(pull["title"].rpartition("#")[2]) for pull in self.github.pulls)
        comments = Counter(number for _, number, _ in self.github.said)
        return [
            f"#{number}"
            for number, issue in self.github.issues.items()
            if (tickets[number], pulls[number], comments[number], issue["state"])
            != (1, 1, 1, "closed")
        ]

    def lost_visits(self) -> list[str]:
        chats = (call(self.client, "GET", f"/portal/chats/{chat}") for chat in self.kept["chats"])
        turns = call(self.seeker, "GET", "/v1/chat")["turns"]
        found = {
            "tickets": [ticket["name"] for ticket in self._tickets()],
            "chats": [c["id"] for c in chats if [e["reply"] for e in c["exchanges"]] == [_ANSWER]],
            "turns": [turn["run_id"] for turn in turns if turn["state"] in ("done", "failed")],
            "audits": [audit["id"] for audit in self.server.get(f"{self.host}/audits")],
        }
        return [
            each for kind, kept in self.kept.items() for each in kept if each not in found[kind]
        ]

    def turns_sent(self) -> list[str]:
        return [request["messages"][-1]["content"] for request in self.machine.requests]

    def figures(self) -> dict[str, int]:
        kept = {f"{kind} checked": len(each) for kind, each in self.kept.items()}
        return {"pull requests": len(self.github.pulls), **kept}
