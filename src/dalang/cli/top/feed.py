"""What `top` shows, kept fresh from the event stream. It blocks, so it runs in a thread."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from queue import SimpleQueue

from dalang.cli import inbox
from dalang.cli.changes import Changes
from dalang.cli.client import Client, route
from dalang.cli.output import Json
from dalang.core.errors import DalangError, Unavailable

#: The newest tasks, and the newest items of a conversation.
MOST_TASKS, MOST_ITEMS = 500, 100
_PAUSE_SECONDS, _READ_ONE_BY_ONE = 0.1, 10
_ONLY_OF_THE_WORK = ("conversation.", "run.activity", "usage.recorded")


@dataclass(frozen=True)
class Board:
    tasks: dict[str, Json] = field(default_factory=dict)
    entries: list[Json] = field(default_factory=list)
    #: Why it may be out of date.
    problem: str = ""


class Feed:
    def __init__(self, client: Client, project: str | None) -> None:
        self._client, self._project = client, project
        self._events: SimpleQueue[Json] = SimpleQueue()
        self._remote: list[Json] = []

    def follow(self, show: Callable[[Board], object], tell: Callable[[set[str]], object]) -> None:
        """Never returns. `tell` gets the ids of the tasks and runs in which something happened."""
        board, is_stale = Board(), True
        with Changes(self._client, self._keep) as changes:
            while True:
                events = [self._events.get() for _ in range(self._events.qsize())]
                try:
                    # With no event, the news is that the server has gone or come back.
                    board = self._read() if is_stale or not events else self._mend(board, events)
                    is_stale = False
                except Unavailable:
                    board = replace(board, problem="The server is away; the work goes on.")
                    is_stale = True
                show(board)
                tell({event[key] for event in events for key in ("task_id", "run_id")})
                time.sleep(_PAUSE_SECONDS)  # events come in bursts
                changes.wait(1 if is_stale else None)

    def _keep(self, event: Json) -> bool:
        if is_ours := not self._project or event["project_id"] in (None, self._project):
            self._events.put(event)
        return is_ours

    def _read(self) -> Board:
        tasks = self._client.get("/tasks", project=self._project, limit=MOST_TASKS)
        self._remote = inbox.remote_inbox(self._client, self._project)["questions"]
        return Board({task["id"]: task for task in tasks}, self._entries())

    def _entries(self) -> list[Json]:
        return inbox.read_entries(self._client, self._project, self._remote)

    def _mend(self, board: Board, events: list[Json]) -> Board:
        if not (news := [e for e in events if not e["type"].startswith(_ONLY_OF_THE_WORK)]):
            return board
        ids = {event["task_id"] for event in news}
        if len(ids) > _READ_ONE_BY_ONE or not ids <= board.tasks.keys():
            return self._read()
        try:
            fresh = {task_id: self._client.get(route("tasks", task_id)) for task_id in ids}
        except DalangError:
            return self._read()
        tasks = {key: task for key, task in (board.tasks | fresh).items() if not task["deleted_at"]}
        return Board(tasks, self._entries())
