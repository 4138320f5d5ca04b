"""The HTTP API from the command line, on the standard library alone."""

import contextlib
import http.client
import json
import os
import socket
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from dalang.core.errors import DalangError, InvalidInput, Unavailable
from dalang.core.home import Home

Json = dict[str, Any]
_PAGE = 1000


class NoServer(Unavailable):
    code = "no_server"


class Address(NamedTuple):
    url: str
    token: str
    unix_socket: str | None = None


def is_local() -> bool:
    """Whether commands go to the home's own server, which they may start and wait for."""
    return not (os.environ.get("DALANG_RUN_DIR") or os.environ.get("DALANG_URL"))


def speaks_as_run() -> bool:
    return bool(os.environ.get("DALANG_RUN_DIR")) and not _as_operator()


def find_address(home: Home, token: str = "") -> Address:
    if run_dir := os.environ.get("DALANG_RUN_DIR"):
        try:
            token, path = (Path(run_dir, name).read_text().strip() for name in ("token", "socket"))
        except OSError:
            raise DalangError(
                f"DALANG_RUN_DIR names {run_dir}, which holds no run's token. Has the run ended? "
                "Outside a run, unset that variable."
            ) from None
        return Address("http://localhost", token, path)
    token = token or os.environ.get("DALANG_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InvalidInput("DALANG_TOKEN is not a token. Copy it again from `dalang token add`.")
    if url := os.environ.get("DALANG_URL", "").strip():
        if not token:
            raise InvalidInput("DALANG_URL needs DALANG_TOKEN. Make one with `dalang token add`.")
        return Address(url.rstrip("/"), token)
    try:
        server = json.loads(home.server_file.read_bytes())
        os.kill(server["pid"], 0)  # a killed server's port may be another program's by now
        return Address(server["url"], token or server["token"])
    except (OSError, ValueError, KeyError, TypeError):
        raise _not_running(home) from None


def route(*segments: str) -> str:
    """A path from words and ids. Whatever was typed as an id stays one segment."""
    if not all(segments):
        raise InvalidInput("An id cannot be empty.")
    return "".join("/" + quote(os.fsencode(segment), safe="") for segment in segments)


class Client:
    """Looks the server up for every request, so it follows a restart on another port."""

    def __init__(
        self,
        home: Home | None = None,
        *,
        timeout: float | None = 120,
        token: str = "",
        headers: dict[str, str] | None = None,
    ) -> None:
        self.home = home or Home.from_environment()
        self.timeout, self._token = timeout, token
        self._headers = {"Content-Type": "application/json", **(headers or {})}

    def get(self, path: str, /, **query: object) -> Any:
        return self.request("GET", path, query=query)

    def post(self, path: str, /, **body: object) -> Any:
        return self.request("POST", path, body=_given(body))

    def delete(self, path: str, /, **query: object) -> Any:
        return self.request("DELETE", path, query=query)

    def get_all(self, path: str, /, **query: object) -> list[Json]:
        rows: list[Json] = []
        while True:
            page = self.get(path, limit=_PAGE, offset=len(rows), **query)
            rows += page
            if len(page) != _PAGE:
                return rows

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Json | None = None,
        body: Json | None = None,
        root: str = "/api",
    ) -> Any:
        """The reply's JSON, or its text if it is not JSON; the bytes of a file."""
        address = find_address(self.home, self._token)
        parameters = urlencode(_given(query or {}), doseq=True, errors="replace")
        target = f"{root}{path}?{parameters}" if parameters else f"{root}{path}"
        headers = {"Authorization": f"Bearer {address.token}", **self._headers}
        if address.unix_socket and not path.startswith("/run/"):
            headers |= _as_operator()
        content = None if body is None else json.dumps(body, ensure_ascii=False)
        with contextlib.closing(_connection(address, self.timeout)) as connection:
            try:
                if address.unix_socket:
                    connection.sock = socket.socket(socket.AF_UNIX)
                    connection.sock.settimeout(self.timeout)
                    connection.sock.connect(address.unix_socket)
                payload = content.encode(errors="replace") if content else None
                connection.request(method, target, payload, headers)
                response = connection.getresponse()
                reply = response.read()
            except (OSError, http.client.HTTPException) as error:
                raise self._unreachable(address, error) from error
        return _decode(response, reply, address)

    def _unreachable(self, address: Address, error: Exception) -> DalangError:
        if address.unix_socket and isinstance(error, PermissionError):  # waiting would not help
            return DalangError(
                "This sandbox allows no Unix socket, so `dalang` cannot reach its server. Use the "
                "dalang MCP tools, or run the command outside the sandbox."
            )
        if is_local() and isinstance(error, ConnectionRefusedError):
            return _not_running(self.home)
        remedy = "Check DALANG_URL" if os.environ.get("DALANG_URL") else "See `dalang doctor`"
        where = address.unix_socket or address.url
        return NoServer(f"The Dalang server at {where} did not answer ({error}). {remedy}.")


def _as_operator() -> dict[str, str]:
    """An operator's run is given an agent token, for all but the run's own business."""
    if not (token := os.environ.get("DALANG_AGENT_TOKEN")):
        return {}
    return {"Authorization": f"Bearer {token}", "Dalang-Run": os.environ.get("DALANG_RUN_ID", "")}


def _not_running(home: Home) -> NoServer:
    return NoServer(
        f"No Dalang server is running for {home.root}. Start one with `dalang serve`, or in the "
        "background with `dalang open`."
    )


def _given(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _connection(address: Address, timeout: float | None) -> http.client.HTTPConnection:
    with contextlib.suppress(ValueError, http.client.InvalidURL):
        url = urlsplit(address.url)
        if url.hostname and not url.path:
            if url.scheme == "https":
                return http.client.HTTPSConnection(url.netloc, timeout=timeout)
            if url.scheme == "http":
                return http.client.HTTPConnection(url.netloc, timeout=timeout)
    raise InvalidInput(f"DALANG_URL must look like http://host:7420, not {address.url!r}.")


def _decode(response: http.client.HTTPResponse, reply: bytes, address: Address) -> Any:
    kind = response.headers.get_content_type()
    if response.status < 300 and reply and "json" not in kind and not kind.startswith("text/"):
        return reply
    if response.status < 300 and kind != "text/html":
        return json.loads(reply) if reply and "json" in kind else reply.decode(errors="replace")
    # 502 and 504 are what a proxy says while the server behind it restarts.
    failure = Unavailable if response.status in (502, 503, 504) else DalangError
    try:
        error = json.loads(reply)["error"]
        message, code = error["message"], error["code"]
    except (ValueError, KeyError, TypeError):
        message = f"{address.url} answered {response.status}, and not as Dalang. Check the address."
        code = "not_dalang"
    raise failure(message, code=code)
