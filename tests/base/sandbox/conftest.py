import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("sandbox"), {"A_SECRET": "hush", "A_TOOL": "saw"})
    server.configure(
        sandbox={"enabled": True, "passed_variables": ["A_T*", "XDG_TEST_*"], "file_gib": 0.01}
    )
    try:
        yield server.start()
    finally:
        server.close()


@pytest.fixture
def site():
    """A web server on this machine. `asked` has the paths that reached it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"hello")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.asked, site.host = [], f"127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield site
        site.shutdown()
