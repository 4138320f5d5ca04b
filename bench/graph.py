"""The graph's first page of a long history, against `git log` for the same commits."""

import http.client
import os
from collections.abc import Iterator
from pathlib import Path

from bench.measures import Row, command, in_turns, timed
from tests.support.repos import Repo
from tests.support.server import Server

COMMITS = int(os.environ.get("BENCH_COMMITS", "100000"))
PAGE = 100  # as many as the page asks for


def graph(server: Server, folder: Path) -> Iterator[Row]:
    repo = Repo.create(folder / "history")
    repo.git(
        "fast-import", "--quiet", "--force", input="".join(map(_commit, range(1, COMMITS + 1)))
    )
    path = f"/api/projects/{server.add_project(repo)}/graph?limit={PAGE}"
    connection = http.client.HTTPConnection("127.0.0.1", server.port)

    def first_page() -> None:
        connection.request("GET", path, headers={"Authorization": f"Bearer {server.token}"})
        assert connection.getresponse().read().count(b'"subject"') == PAGE

    log = ("git", "-C", repo.path, "log", "--all", "--decorate", f"--max-count={PAGE}")
    for name, baseline in {"git log": log, "git log --graph": (*log, "--graph")}.items():
        ours, bare = in_turns(15, lambda: timed(first_page), command(server, *baseline))
        title = f"The graph's first {PAGE} of {COMMITS:,} commits, over HTTP"
        yield Row(title, ours, name, bare, "2x", ours <= 2 * bare)


def _commit(number: int) -> str:
    """Every tenth commit merges the two before it, from one of 50 topic branches."""
    step, message = number % 10, f"Change number {number}"
    branch = f"topic-{number // 10 % 50}" if step in (8, 9) else "main"
    parents = f"from :{number - 3}\nmerge :{number - 1}\n" if step == 0 else f"from :{number - 1}\n"
    return (
        f"commit refs/heads/{branch}\nmark :{number}\n"
        f"committer Test <test@example.com> {1_600_000_000 + 60 * number} +0000\n"
        f"data {len(message)}\n{message}\n{parents if number > 1 else ''}"
        f"M 644 inline file-{number % 20}\ndata {len(message)}\n{message}\n"
    )
