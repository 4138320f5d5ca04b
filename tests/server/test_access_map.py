"""Every route and WebSocket of the schema, called by every kind of caller."""

import asyncio
import json
from dataclasses import dataclass
from urllib.parse import urlencode

from dalang.base.accounts.models import Role, TokenKind, User
from dalang.base.accounts.tokens import issue
from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER, Capability
from dalang.core.credentials import secret_hash
from dalang.core.plugins import Feature, Plugins
from dalang.core.routing import ROUTERS, Router
from dalang.runs.runs.models import Process, Run, RunStatus, Wanted
from dalang.server.api import build_api, describe_api
from dalang.server.guard import Guard
from dalang.work.tasks.schemas import NewTask
from dalang.work.tasks.starts import add_task
from tests.support.in_process import app_at
from tests.support.schema_samples import operations, sample_request

EVERYTHING = frozenset(Capability)
PUBLIC = {"get_health", "get_auth_status", "log_in", "redeem_link", "get_uploaded_file"}
PUBLIC |= {"get_agent_guide"}
#: The control origin, which is the one walked here, does not serve them.
HELP_CENTER = {"get_help_center", "send_ticket", "get_ticket_status"}
FOR_ANY_TOKEN = {
    "get_update_status",
    "get_status",
    "get_api_schema",
    "list_capabilities",
    "list_limits",
}
FOR_ANY_TOKEN |= {"list_events", "follow_events", "render_markdown", "list_mcp_tools"}
LOGIN_ONLY = ("users", "tokens", "sessions", "audit-log", "webhook", "cron", "grids", "github")
LOGIN_ONLY += ("assistant", "push", "shutdown", "auth/links", "auth/setup", "portal/admin")
#: They take a body, and change nothing.
READS_BY_POST = {"render_markdown", "assess_impact"}

forgetful = Router(tags=["forgetful"])


@forgetful.get("/unmapped")
async def get_unmapped() -> str:
    return "Anyone could have read this."


@dataclass(frozen=True)
class Caller:
    name: str
    secret: str | None
    counts_as: tuple[str, ...] = ()
    capabilities: frozenset[str] = frozenset()

    def is_allowed(self, access):
        if self.capabilities and "token" in access["callers"]:
            return self.capabilities >= set(access["capabilities"])
        return any(kind in access["callers"] for kind in ("public", *self.counts_as))


class Walk:
    """It calls the whole application, guard included. A socket would triple its thousands' cost."""

    def __init__(self, app, schema):
        self.app, self.api = app, build_api(app, "dlo_owner")
        self.schema, self.own, self._tokens = schema, {}, {}
        # It is slow to make, and only who may fetch it matters here.
        self.api.openapi = lambda: {"paths": {}}

    async def token(self, capabilities):
        if (held := frozenset(capabilities)) not in self._tokens:
            _, secret = await self.app.db.write(issue, TokenKind.API, None, capabilities=[*held])
            name = "+".join(held) if len(held) < 8 else f"all but {'+'.join(EVERYTHING - held)}"
            self._tokens[held] = Caller(name, secret, capabilities=held)
        return self._tokens[held]

    async def person(self, role, *counts_as):
        def add(uow):
            user = User(
                email=f"{role}@example.com", role=role, password_hash="", created_at=uow.now
            )
            return issue(uow, TokenKind.SESSION, uow.add(user).id)[1]

        return Caller(role, await self.app.db.write(add), counts_as)

    async def run(self, repo):
        project = await add_project(self.app, OWNER, NewProject(path=str(repo.path)))
        task = await add_task(self.app, OWNER, NewTask(project=project.id, title="x", start=True))
        self.own = {"task_id": task.id, "run_id": task.run_id}

        def never_launch(uow):
            run = uow.session.get_one(Run, task.run_id)
            run.wanted, run.process, run.status = Wanted.STOPPED, Process.ENDED, RunStatus.EXITED
            run.token_hash = secret_hash("dlr_run")

        await self.app.db.write(never_launch)
        return Caller("run", "dlr_run", ("run",))

    async def call(self, caller, method, path, entry):
        """The status and text of the reply. Only tokens send a body, so the others do nothing."""
        ids = self.own if caller.name == "run" else {}
        path, query, body = sample_request(self.schema, path, entry, **ids)
        headers = {"host": "localhost", "content-type": "application/json"}
        headers |= {"authorization": f"Bearer {caller.secret}"} if caller.secret else {}
        scope = {
            "path": path,
            "query_string": urlencode(query, doseq=True).encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        }
        if method == "WS":
            scope |= {"type": "websocket", "extensions": {"websocket.http.response": {}}}
            incoming = [{"type": "websocket.connect"}, {"type": "websocket.disconnect"}]
        else:
            scope |= {"type": "http", "method": method}
            content = json.dumps(body if caller.capabilities else [])
            incoming = [{"type": "http.request", "body": b"" if body is None else content.encode()}]
        sent = []

        async def receive():
            return incoming.pop(0) if incoming else await asyncio.Future()

        async def send(message):
            sent.append(message)

        await self.api(scope, receive, send)
        self.app.stopping.clear()  # one of the routes stops the server
        text = b"".join(message.get("body", b"") for message in sent)[:300].decode(errors="ignore")
        return sent[0].get("status", 101), text

    async def faults(self, callers):
        for method, path, entry in operations(self.schema):
            access = entry["x-access"]
            if not access["callers"]:
                yield f"{method} {path} does not say who may call it"
            if access["callers"] == ["own_credential"] and method == "WS":
                continue  # its first frame holds its credential
            if entry["operationId"] in HELP_CENTER:
                continue
            needed = access["capabilities"]
            nearly = [await self.token(EVERYTHING - {each}) for each in needed]
            for caller in [*callers, *nearly, await self.token(needed or EVERYTHING)]:
                if entry["operationId"] in ("log_in", "redeem_link") and caller.capabilities:
                    continue  # a wrong password is a 401 too
                status, text = await self.call(caller, method, path, entry)
                is_refused = status in (401, 403) and "not one of a crew's" not in text
                if is_refused == caller.is_allowed(access) or status == 500:
                    yield f"{method} {path} gave {caller.name} {status}: {text}"
                elif is_refused and caller.secret is None and status != 401:
                    yield f"{method} {path} gave a stranger {status}"


def remembered(identify):
    known = {}

    async def identify_once(guard, secret):
        if secret not in known:
            known[secret] = await identify(guard, secret)
        return known[secret]

    return identify_once


async def test_every_route_allows_exactly_whom_it_should(server, sealed_off, repo, monkeypatch):
    schema, careless = server.get("/openapi.json"), Feature(ROUTERS.add(forgetful))
    schema["paths"] |= describe_api(Plugins([careless]))["paths"]
    # Nobody's credential changes here, and looking them up is most of the cost.
    monkeypatch.setattr(Guard, "_identify", remembered(Guard._identify))
    async with app_at(sealed_off, careless).running(reconcile=False) as app:
        walk = Walk(app, schema)
        callers = [
            Caller("nobody", None),
            await walk.person(Role.CLIENT, "client"),
            await walk.person(Role.USER, "user"),
            await walk.run(repo),
            *[await walk.token([each]) for each in Capability],
            await walk.person(Role.ADMIN, "admin", "user"),
            Caller("owner", "dlo_owner", ("admin",)),
        ]
        # Every caller is refused there, the owner too, and the walk objects to it.
        unmapped = "GET /api/unmapped does not say who may call it"
        faults = [fault async for fault in walk.faults(callers)]
        assert faults == [unmapped], "\n".join(faults)


def test_the_map_keeps_its_promises(server):
    schema = server.get("/openapi.json")
    found = {
        entry["operationId"]: (*place, entry["x-access"]) for *place, entry in operations(schema)
    }

    def those(condition):
        return {name for name, (*_, access) in found.items() if condition(access)}

    assert those(lambda access: "public" in access["callers"]) == PUBLIC | HELP_CENTER
    assert those(lambda a: "token" in a["callers"] and not a["capabilities"]) == FOR_ANY_TOKEN
    dangers = {each["name"] for each in schema["x-capabilities"] if each["danger"]}
    assert dangers >= {"runs:spawn", "tasks:lifecycle", "git:operate", "hosts:execute"}
    assert those(lambda a: a["level"] == "danger") == those(
        lambda a: dangers & {*a["capabilities"]}
    )
    assert {name for *_, access in found.values() for name in access["capabilities"]} == EVERYTHING
    for name, (method, path, access) in found.items():
        if path.removeprefix("/api/").startswith(LOGIN_ONLY):
            assert access["callers"] == ["admin"], name
        if {"user", "own_credential"} & {*access["callers"]}:
            assert path.startswith(("/api/v1/", "/api/auth/", "/v1/agent/", "/connection/")), name
        if "client" in access["callers"]:
            assert path.startswith(("/api/portal/", "/api/auth/")), name
        if method not in ("GET", "WS") and name not in READS_BY_POST:
            assert access["level"] != "read", name
    assert "run" not in found["answer_question"][2]["callers"]
