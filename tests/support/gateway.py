"""The assistant gateway from outside: its end users, and a machine that plays a script."""

import itertools
import json
import select
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import jwt
from websockets.sync.client import connect

HERMES_KEY = "hermes-key-0123456789abcdef"
SHARED_TOKEN = "shared-token-0123456789abcdef"
HOST_SECRET = "host-secret-0123456789abcdef-0123456789"
DONE = b"data: [DONE]\n\n"
_numbers = itertools.count(1)


def block(data, event=None):
    named = f"event: {event}\n" if event else ""
    return f"{named}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def says(text):
    return block({"choices": [{"delta": {"content": text}, "finish_reason": None}]})


def calls(tool, label, call_id="call_1"):
    both = {"tool": tool, "toolCallId": call_id}
    started = both | {"emoji": "💻", "label": label, "status": "running"}
    ended = both | {"status": "completed"}
    return block(started, "hermes.tool.progress") + block(ended, "hermes.tool.progress")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["content-length"])))

    def reply(self, status, data):
        content = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def serving(handler, **state):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(state, url=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Machine(Handler):
    def do_GET(self):
        self.reply(200 if self.headers["Authorization"] == f"Bearer {HERMES_KEY}" else 401, {})

    def do_POST(self):
        body = self.body()
        self.server.requests.append({"path": self.path, "headers": self.headers, **body})
        message = body["messages"][-1]["content"]
        steps = self.server.scripts.get(message, [says("OK."), DONE])
        if isinstance(steps, int):
            return self.reply(steps, {"error": {"message": f"bad key {HERMES_KEY}"}})
        self.close_connection = True
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for step in steps:
            if step is None:
                return None
            if isinstance(step, bytes):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(step), step))
                continue
            while not step.is_set():
                if select.select([self.connection], [], [], 0.01)[0]:
                    return self.server.hung_up_on.append(message)
        return self.wfile.write(b"0\r\n\r\n")


def scripted_machine():
    """For what the real Hermes cannot be made to do on cue.

    `scripts[message]` is an HTTP status, or steps: bytes, an Event to wait for, or None to cut.
    """
    return serving(_Machine, scripts={}, requests=[], hung_up_on=[])


def open_gateway(server, machine_url, port=0, **settings):
    server.env |= {
        "HERMES_API_URL": machine_url,
        "HERMES_API_KEY": HERMES_KEY,
        "HERMES_INTERNAL_TOKEN": SHARED_TOKEN,
    }
    server.configure(public={"port": port}, assistant={"jwt_secret": HOST_SECRET, **settings})
    return server.start()


def public_url(server):
    return json.loads(server.home.server_file.read_text())["public_url"]


def host_token(user_id, secret=HOST_SECRET, **claims):
    return jwt.encode({"sub": user_id, "exp": 2**32} | claims, secret)


def code(reply):
    return reply.status_code, reply.json()["error"]["code"]


class Person:
    """A provisioned user whom a host application signs in, on the public origin."""

    def __init__(self, server, **fields):
        self.server, self.id = server, str(next(_numbers))
        self.email = f"user{self.id}@example.com"
        self.provisioned = server.post("/assistants", email=self.email, user_id=self.id, **fields)
        self.open = ExitStack()
        self.come_back()

    def come_back(self):
        """Also after a restart, which moves the public port."""
        self.url = public_url(self.server)
        self.http = self._client("/api/v1", Authorization=f"Bearer {host_token(self.id)}")
        self.machine = self.machine_with(self.provisioned["internal_token"])

    def machine_with(self, token):
        return self._client("/v1/agent", **{"X-Internal-Token": token})

    def _client(self, path, **headers):
        client = httpx2.Client(
            base_url=self.url + path, headers=headers, trust_env=False, verify=False, timeout=60
        )
        return self.open.enter_context(client)

    def get(self, path, **params):
        return self.http.get(path, params=params).raise_for_status().json()

    def say(self, message, **more):
        return self.http.post("/chat", json={"message": message, **more})

    def socket(self):
        address = f"ws{self.url[4:]}/connection/websocket"
        return self.open.enter_context(connect(address, proxy=None))

    def listen(self, **request):
        self.live = self.socket()
        return self.command(connect={"token": self.get("/realtime/token")["token"], **request})

    def command(self, **command):
        self.live.send(json.dumps({"id": 1, **command}))
        return json.loads(self.live.recv(45))

    def hear(self, until="agent.finished"):
        heard = []
        while not heard or heard[-1]["type"] != until:
            if frame := json.loads(self.live.recv(45)):
                assert frame["push"]["channel"] == f"user:{self.id}"
                heard.append(frame["push"]["pub"]["data"])
        return heard


def outline(events):
    """Each event's type, with its state or code."""
    return [
        " ".join(filter(None, [e["type"].removeprefix("agent."), e.get("state"), e.get("code")]))
        for e in events
    ]
