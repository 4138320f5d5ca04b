"""A plain client of a run's terminal socket."""

import json
from collections.abc import Callable
from typing import Any

import httpx2
from websockets.sync.client import connect

from tests.support.server import Server


class Viewer:
    def __init__(
        self, server: Server, run_id: str, token: str | None = None, machine: str = "", **query: Any
    ) -> None:
        root = f"/api/relay/machines/{machine}" if machine else "/api"
        url = f"ws{server.url.removeprefix('http')}{root}/runs/{run_id}/terminal"
        self.socket = connect(
            f"{url}?{httpx2.QueryParams(query)}",
            additional_headers={"Authorization": f"Bearer {token or server.token}"},
            proxy=None,
            max_size=None,
            close_timeout=1,
            legacy=True,
        )
        self.output = b""
        self.frames: list[dict[str, Any]] = []

    def send(self, type: str, **fields: Any) -> None:
        self.socket.send(json.dumps({"type": type, **fields}))

    def read_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            frame = self.socket.recv(timeout=45)
            if isinstance(frame, bytes):
                self.output += frame
            else:
                self.frames.append(json.loads(frame))

    def wait_output(self, text: str) -> "Viewer":
        self.read_until(lambda: text.encode() in self.output)
        return self

    def wait_frame(self, type: str, **fields: Any) -> dict[str, Any]:
        def matching() -> list[dict[str, Any]]:
            return [f for f in self.frames if {"type": type, **fields}.items() <= f.items()]

        self.read_until(matching)
        return matching()[0]

    def close(self) -> None:
        self.socket.close()
