"""The HTTP side: serve the script from a thread of the test's process, and keep what was asked."""

import contextlib
import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tests.support.scripted_model import wire
from tests.support.scripted_model.conversation import Json, Role, history, offered_tools
from tests.support.scripted_model.script import (
    Rule,
    Step,
    next_step,
    side_answer,
    tool_call,
    was_just_prompted,
)

_FORMATS = {
    "/v1/messages": wire.anthropic,
    "/v1/responses": wire.responses,
    "/v1/chat/completions": wire.chat,
    "/v1beta/models": wire.gemini,
}
_GEMINI = re.compile(r"(/v1beta/models)/(.+):(stream)?[gG]enerateContent")
_LONGEST_THOUGHT = 120  # seconds; a failed test must not leave a thread waiting for ever


@dataclass(frozen=True)
class ModelRequest:
    body: Json

    def texts(self, role: Role) -> list[str]:
        return [text for speaker, text in history(self.body) if speaker == role]

    @property
    def tools(self) -> dict[str, Json]:
        return offered_tools(self.body)

    def contains(self, text: str) -> bool:
        return json.dumps(text)[1:-1] in json.dumps(self.body)


class ScriptedModel(ThreadingHTTPServer):
    """Use it as a context manager. With no rule or no step left, it says "OK."."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.rules: list[Rule] = []
        #: The agent's own turns, oldest first; requests for a title or a summary are left out.
        self.requests: list[ModelRequest] = []
        #: The tokens, in and out, of those turns that it answered.
        self.tokens: list[int] = []

    def __enter__(self) -> "ScriptedModel":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def when(self, pattern: str, *steps: Step) -> None:
        """Play these steps, one per turn, after a user text that holds this regular expression."""
        self.rules.append(Rule(re.compile(pattern), steps))

    def play(self, pattern: str, *steps: Step) -> None:
        """Like `when` for a conversation's first prompt, but later prompts do not start afresh."""
        self.rules.append(Rule(re.compile(pattern), steps, is_whole=True))

    def heard(self, role: Role) -> list[str]:
        """What the newest request holds from the `user`, or as `tool` results."""
        return self.requests[-1].texts(role) if self.requests else []

    def saw(self, text: str) -> bool:
        return any(request.contains(text) for request in self.requests)


def _tokens(value: object) -> int:
    return max(1, len(json.dumps(value)) // 4)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ScriptedModel

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet: `requests` is the record."""

    def handle(self) -> None:
        # An interrupted or killed CLI hangs up in mid-request.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self._fail(404)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        if named := _GEMINI.fullmatch(path):  # the others say this in the body
            path, body["model"], body["stream"] = named.groups()
        if path.endswith("/count_tokens"):
            self._send(200, json.dumps({"input_tokens": _tokens(body)}))
        elif path in _FORMATS:
            self._play(path, body)
        else:
            self._fail(404)

    def _play(self, path: str, body: Json) -> None:
        step: Step = {"say": side_answer(body)}
        if tools := offered_tools(body):
            step = next_step(self.server.rules, body)
            self.server.requests.append(ModelRequest(body))
        if "until" in step:
            step["until"].wait(_LONGEST_THOUGHT)
        if "error" in step:
            return self._fail(step["error"])
        if "outage" in step and not was_just_prompted(body):
            self.close_connection = True
            return self._fail(step["outage"]) if step["outage"] else None
        if "limit" in step and step["limit"].refuses():
            headers, refusal = step["limit"].refusal(path)
            return self._send(429, json.dumps(refusal), headers=headers)
        call = tool_call(step, tools)
        text = step.get("say", "" if call else "OK.")
        reply = wire.Reply(body["model"], text, call, _tokens(body), _tokens([text, call]))
        if tools:
            self.server.tokens.append(reply.tokens_in + reply.tokens_out)
        whole, events = _FORMATS[path](reply)
        if not body.get("stream"):
            return self._send(200, json.dumps(whole))
        names = (f"event: {e['type']}\n" if "type" in e else "" for e in events)
        stream = "".join(
            f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, events, strict=True)
        )
        return self._send(200, stream, "text/event-stream")

    def _fail(self, status: int) -> None:
        error = {"type": "invalid_request_error", "message": f"Scripted error {status}"}
        self._send(status, json.dumps({"type": "error", "error": error}))

    def _send(
        self,
        status: int,
        text: str,
        content_type: str = "application/json",
        headers: dict[str, object] | None = None,
    ) -> None:
        data = text.encode()
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)
