"""Where a test's webhooks arrive."""

import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook as Verifier


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.answer = [], lambda number: 204
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def verified(self, secret):
        """By id: the body of each try that was accepted. Raises at a bad signature."""
        bodies, verifier = defaultdict(list), Verifier(secret)
        for headers, body, status in list(self.requests):
            verifier.verify(body, headers)
            bodies[headers["webhook-id"]] += [body] if status == 204 else []
        return bodies


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(size := int(self.headers["Content-Length"]))
        if len(body) < size:  # its sender was killed
            return
        status = self.server.answer(len(self.server.requests))
        self.server.requests.append((dict(self.headers), body, status))
        if status:  # else it hangs up
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
