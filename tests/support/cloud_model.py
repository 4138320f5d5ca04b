"""Bedrock and Vertex AI on loopback, with the service that gives an AWS role. It says "OK."."""

import base64
import json
import struct
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted_model import wire

_ROLE = """<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult>
<Credentials><AccessKeyId>ROLEKEY</AccessKeyId><SecretAccessKey>made-up</SecretAccessKey>
<SessionToken>made-up</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>
</AssumeRoleResult></AssumeRoleResponse>"""


class CloudModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The `Authorization` of each call of the model.
        self.callers: list[str] = []

    def __enter__(self) -> "CloudModel":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: CloudModel

    def log_message(self, *_: object) -> None:
        """Keep stderr quiet."""

    def do_GET(self) -> None:
        self._send("application/json", b"{}")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"] or 0))
        if b"Action=AssumeRole" in body:
            return self._send("text/xml", _ROLE.encode())
        self.server.callers.append(self.headers["authorization"])
        whole, events = wire.anthropic(wire.Reply("claude", "OK.", None, 1, 1))
        if self.path.endswith("/invoke-with-response-stream"):
            return self._send("application/vnd.amazon.eventstream", b"".join(map(_frame, events)))
        if self.path.endswith(":streamRawPredict"):
            lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            return self._send("text/event-stream", "".join(lines).encode())
        return self._send("application/json", json.dumps(whole).encode())

    def _send(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _frame(event: dict[str, object]) -> bytes:
    """One message of an AWS event stream."""
    fields = {b":event-type": b"chunk", b":message-type": b"event"}
    head = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in fields.items()
    )
    body = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    sizes = struct.pack(">II", 16 + len(head) + len(body), len(head))
    message = sizes + struct.pack(">I", zlib.crc32(sizes)) + head + body
    return message + struct.pack(">I", zlib.crc32(message))
