"""A preview server whose every page shows the cookies that it was sent."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ShowCookies(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(f"cookie: {self.headers['Cookie']}".encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["DALANG_PORT"])), ShowCookies).serve_forever()
