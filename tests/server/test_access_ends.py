"""Every kind of credential and socket, against every way of ending access."""

import asyncio
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dalang.base.accounts.models import Made
from dalang.core.areas import plugins_of
from dalang.core.errors import DalangError
from dalang.fleet.machines import invitations, link
from dalang.server import AREAS
from tests.support.gateway import SHARED_TOKEN, host_token, open_gateway
from tests.support.receiver import receiving
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

plugins_of(AREAS)  # registers every table

PASSWORD = "long enough"
ROLES = ("admin", "user", "client")
ASSISTANT = "/connection/websocket"
SOCKETS = {
    "/api/events": "admin",
    "/api/runs/{run_id}/terminal": "admin",
    "/api/projects/{project_id}/refs": "admin",
    "/api/portal/events": "client",
    ASSISTANT: "user",
}
#: It is served through the same guard, and test_relay.py ends one that is open.
RELAYED = "/api/relay/machines/{machine}/runs/{run_id}/terminal"
READS = {"admin": "/api/projects", "user": "/api/v1/me", "client": "/api/portal/projects"}
_numbers = itertools.count()


@pytest.fixture(scope="module")
def server(tmp_path_factory, user_machine):
    with closing(Server(tmp_path_factory.mktemp("ends"))) as server:
        server.configure(jobseeker={"enabled": True})
        open_gateway(server, user_machine.url).post("/hub", name="hub", port=0)
        project = server.add_project(Repo.create(server.folder / "sample"))
        task = server.wait_status(server.start_task(project, "sleep 600"), "working")
        server.ids = {"project_id": project, "run_id": task["run_id"]}
        server.colleague = add_person(server, "admin")
        yield server


def add_person(server, role):
    email = f"{role}{next(_numbers)}@example.com"
    return server.post("/users", email=email, password=PASSWORD, role=role)


def link_from(server, secret):
    return server.client(secret).post("/api/auth/links").json()["url"].partition("#")[2]


def redeem(server, link_secret):
    return server.client().post("/api/auth/redeem", json={"token": link_secret})


def sign_in(server, secret):
    [session] = redeem(server, link_from(server, secret)).cookies.values()
    return session


class People(ExitStack):
    """One of each role. `probes[basis, name]()` says whether something of theirs still works."""

    def __init__(self, server):
        super().__init__()
        self.server, self.probes, self.sessions, self.tokens = server, {}, {}, {}
        self.people = {role: add_person(server, role) for role in ROLES}
        # Passwords may be tried only so often from one address.
        self.behind_proxy = {"X-Forwarded-For": f"192.0.2.{next(_numbers)}"}
        for role, person in self.people.items():
            login = {"email": person["email"], "password": PASSWORD}
            reply = server.client().post("/api/auth/login", json=login, headers=self.behind_proxy)
            self.sessions[role] = next(iter(reply.cookies.values()))
            self.tokens[role] = server.post("/tokens", name="own", user=person["email"])
            self.use("session", role, self.sessions[role])
            self.use("token", role, self.tokens[role]["token"])
        self.give_an_assistant()
        self.let_the_admin_make_things()

    def post(self, secret, path, **body):
        return self.server.client(secret).post(f"/api{path}", json=body).raise_for_status().json()

    def answers(self, path, secret=None, **headers):
        return lambda: self.server.client(secret).get(path, headers=headers).is_success

    def use(self, basis, role, secret):
        self.probes[basis, f"{role}'s request"] = self.answers(READS[role], secret)
        for path in (path for path, whose in SOCKETS.items() if whose == role):
            if path == ASSISTANT:
                token = self.server.client(secret).get("/api/v1/realtime/token").json()["token"]
                self.probes[basis, path] = partial(is_open, self.listen(token))
                self.probes[basis, "realtime token"] = lambda token=token: is_open(
                    self.listen(token)
                )
            else:
                self.probes[basis, path] = partial(is_open, self.open(path, secret))

    def open(self, path, secret=None):
        url = f"ws{self.server.url[4:]}{path.format(**self.server.ids)}"
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        socket = connect(url, additional_headers=headers, proxy=None, max_queue=None)
        return self.enter_context(socket)

    def listen(self, token):
        socket = self.open(ASSISTANT)
        socket.send(json.dumps({"id": 1, "connect": {"token": token}}))
        with suppress(ConnectionClosed):
            socket.recv(45)
        return socket

    def machine(self, token, user):
        path = f"/v1/agent/user-profile?user_id={user['id']}"
        return self.answers(path, **{"X-Internal-Token": token})

    def give_an_assistant(self):
        user = self.people["user"]
        token = self.server.post("/assistants", email=user["email"])["internal_token"]
        cv = {"file": ("cv.pdf", b"%PDF-1.7")}
        stored = self.server.client(self.sessions["user"]).post("/api/v1/upload", files=cv)
        self.probes["account", "machine's token"] = self.machine(token, user)
        self.probes["account", "shared token"] = self.machine(SHARED_TOKEN, user)
        self.probes["account", "upload"] = self.answers(stored.json()["url"])
        self.probes["account", "host's JWT"] = self.answers("/api/v1/chat", host_token(user["id"]))

    def let_the_admin_make_things(self):
        server, make = self.server, partial(self.post, self.sessions["admin"])
        number, colleague = next(_numbers), server.colleague["email"]
        self.use("made token", "admin", make("/tokens", name="as", user=colleague)["token"])
        lent = make("/tokens", name="lent", user=colleague)["token"]
        for name, secret in (("token", self.sessions["admin"]), ("token's token", lent)):
            made = self.post(secret, "/tokens", name="filer", capabilities=["projects:read"])
            self.probes["made token", name] = self.answers("/api/projects", made["token"])
        login = sign_in(server, lent)
        self.probes["made token", "token's login"] = self.answers("/api/projects", login)
        own = self.tokens["admin"]["token"]
        child = self.post(own, "/tokens", name="child", user=colleague)["token"]
        for name, secret in (("child", child), ("child's login", sign_in(server, child))):
            self.probes["token", name] = self.answers("/api/projects", secret)
        job = make("/cron", project=server.ids["project_id"], title="Tidy", schedule="0 0 29 2 *")
        self.callback(server.call, "DELETE", f"/cron/{job['id']}")
        self.probes["made", "CronJob"] = lambda: server.get("/cron")[0]["next_at"]

        outsider = {"id": f"outsider{number}"}
        made = make("/assistants", email=f"{outsider['id']}@example.com", user_id=outsider["id"])
        self.probes["made", "Assistant"] = self.machine(made["internal_token"], outsider)

        login = invitations.read_code(make("/machines", name=f"m{number}")["code"])
        self.probes["made", "Invitation"] = lambda: asyncio.run(may_join(login))
        grant = f"/api/relay/grants/{login.name}"
        server.client(self.sessions["admin"]).put(grant, json={}).raise_for_status()
        self.callback(server.http.delete, grant)
        self.probes["made", "RelayGrant"] = lambda: not server.get("/relay/grants")[0]["stopped"]

        theirs, owners = (self.enter_context(receiving()) for _ in "12")
        for receiver, secret in ((theirs, self.sessions["admin"]), (owners, server.token)):
            made = self.post(secret, "/webhooks", url=receiver.url, allowed_networks=["127.0.0.1"])
            self.callback(server.call, "DELETE", f"/webhooks/{made['id']}")
        self.probes["made", "Webhook"] = partial(self.keeps_up, theirs, owners)

    def keeps_up(self, theirs, owners):
        titles = [f"Task {next(_numbers)}" for _ in "12"]
        for title in titles:
            self.server.post("/tasks", project=self.server.ids["project_id"], title=title)
            wait_for(lambda title=title: f'"{title}"' in str(owners.requests))
        return f'"{titles[0]}"' in str(theirs.requests)

    def change(self, roles=ROLES, **change):
        for role in roles:
            self.server.call("PATCH", f"/users/{self.people[role]['id']}", json=change)

    def expect_ended(self, *bases):
        for (basis, name), works in self.probes.items():
            if basis in bases:
                wait_for(lambda works=works: not works(), f"the end of the {basis}'s {name}")
        for (basis, name), works in self.probes.items():
            if basis not in bases:
                wait_for(works, f"the {basis}'s {name} to work")


def is_open(socket):
    with suppress(ConnectionClosed):
        return socket.ping(ack_on_close=True).wait(45) and socket.close_code is None
    return False


async def may_join(login):
    with suppress(DalangError):
        await (await link.connect(login)).close()
        return True
    return False


def remove(people):
    for person in people.people.values():
        people.server.call("DELETE", f"/users/{person['id']}")


def demote(people):
    people.change(["admin", "user"], role="client")
    people.change(["client"], role="user")


def end_sessions(people):
    for session in people.server.get("/sessions"):
        if session["email"] in [person["email"] for person in people.people.values()]:
            people.server.call("DELETE", f"/sessions/{session['id']}")


def sign_out(people):
    for secret in people.sessions.values():
        cookie = {"Cookie": f"dalang_{people.server.home.fingerprint}={secret}"}
        people.server.client().post("/api/auth/logout", headers=cookie).raise_for_status()


def change_own_password(people):
    change = {"current": PASSWORD, "password": "another password"}
    for token in people.tokens.values():
        client = people.server.client(token["token"])
        client.post("/api/auth/password", json=change, headers=people.behind_proxy)


def revoke_tokens(people):
    for token in people.tokens.values():
        people.server.call("DELETE", f"/tokens/{token['id']}")


def switch_tokens_off(people):
    switch = partial(people.server.call, "PUT", "/settings/tokens.enabled")
    people.callback(switch, json={"value": True})
    switch(json={"value": False})


ALL = ("session", "token", "account", "made token", "made")
WAYS = {
    "removed": (remove, ALL),
    "disabled": (lambda people: people.change(disabled=True), ALL),
    "another role": (demote, ALL),
    "given a password": (lambda people: people.change(password="another password"), ["session"]),
    "own new password": (change_own_password, ["session"]),
    "session ended": (end_sessions, ["session"]),
    "signed out": (sign_out, ["session"]),
    "token revoked": (revoke_tokens, ["token"]),
    "tokens off": (switch_tokens_off, ["token", "made token"]),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_way_of_ending_access_ends_all_that_rests_on_it_and_no_more(server, way):
    end, bases = WAYS[way]
    with People(server) as people:
        people.expect_ended()
        end(people)
        people.expect_ended(*bases)


def test_no_kind_of_socket_or_credential_is_left_out(server):
    assert server.get("/openapi.json")["x-websockets"].keys() == {*SOCKETS, RELAYED}
    kinds = {kind.__name__ for kind in Made.__subclasses__()}
    assert kinds == {"Token", "Assistant", "Invitation", "RelayGrant", "Webhook", "CronJob"}


def test_what_has_stopped_says_why_and_comes_back_with_its_maker(server):
    with People(server) as people:
        maker = people.people["admin"]["email"]
        people.change(["admin"], disabled=True)
        for path in ("/tokens", "/webhooks", "/machines", "/relay/grants", "/assistants", "/cron"):
            reasons = {each["stopped"] for each in server.get(path) if each["made_by"] == maker}
            assert reasons == {f"It was made by {maker}, who is disabled."}, path
        assert f"{maker} (stopped)" in server.cli("token", "list", env={"COLUMNS": "200"}).stdout
        told = server.get("/notifications")[0]
        assert (maker in told["title"], "the token filer" in told["body"]) == (True, True)

        people.change(["admin"], disabled=False)
        for (basis, name), works in people.probes.items():
            if basis.startswith("made") and not name.startswith("/"):
                wait_for(works, f"the {name} to work again")


def test_revoking_a_token_stops_all_that_was_made_with_it_and_says_so(server):
    with People(server) as people:
        token = server.post("/tokens", name="setup", user=people.people["admin"]["email"])
        people.close()
        people.probes, people.sessions["admin"] = {}, sign_in(server, token["token"])
        people.let_the_admin_make_things()
        people.expect_ended()
        unused = link_from(server, token["token"])

        server.call("DELETE", f"/tokens/{token['id']}")

        people.expect_ended("made", "made token")
        assert redeem(server, unused).status_code == 401
        reason = "It was made with the token setup, which was revoked."
        assert server.get("/cron")[0]["stopped"] == reason
        told = server.get("/notifications")[0]
        assert ("setup" in told["title"], "the cron job Tidy" in told["body"]) == (True, True)


def test_what_a_token_makes_expires_no_later_than_it(server):
    token = server.post("/tokens", name="brief", user=server.colleague["email"], days=0.001)
    client = server.client(token["token"])
    child = {"name": "child", "capabilities": ["tasks:read"]}
    sign_in(server, token["token"])
    made = [
        client.post("/api/tokens", json=child).json(),
        client.post("/api/tokens", json=child | {"days": 30}).json(),
        client.post("/api/auth/links").json(),
        server.get("/sessions")[0],
    ]
    assert {each["expires_at"] for each in made} == {token["expires_at"]}


def test_an_unused_link_ends_with_the_session_that_asked_for_it(server):
    session = sign_in(server, server.token)
    ending = server.get("/sessions")[0]["id"]
    phone = sign_in(server, session)
    unused, consoles = link_from(server, session), link_from(server, server.token)
    server.call("DELETE", f"/sessions/{ending}")
    assert [redeem(server, each).status_code for each in (unused, consoles)] == [401, 204]
    assert server.client(phone).get("/api/projects").is_success


def test_making_someone_an_admin_names_the_tokens_that_rise_with_them(server):
    client = add_person(server, "client")
    server.post("/tokens", name="status board", user=client["email"])
    server.call("PATCH", f"/users/{client['id']}", json={"role": "admin"})
    told = server.get("/notifications")[0]
    assert (client["email"] in told["title"], "status board" in told["body"]) == (True, True)


def test_what_an_admin_approved_waits_again_once_they_have_left(server, repo):
    admin, project = add_person(server, "admin"), server.add_project(repo)
    theirs = server.client(server.post("/tokens", name="own", user=admin["email"])["token"])
    written = theirs.post("/api/tasks", json={"project": project, "title": "Theirs"}).json()
    read, own = (server.post("/tasks", project=project, title=title) for title in ("Read", "Own"))
    server.call("DELETE", f"/tasks/{read['id']}/approval")
    assert theirs.post(f"/api/tasks/{read['id']}/approval", json={}).json()["approved"]

    server.call("PATCH", f"/users/{admin['id']}", json={"disabled": True})

    assert [server.task(each)["approved"] for each in (written, read, own)] == [False, False, True]


def test_a_stopped_cron_job_starts_and_lands_nothing_until_it_is_taken_over(server, repo, tmp_path):
    maker, go = add_person(server, "admin"), tmp_path / "go"
    theirs = server.client(server.post("/tokens", name="own", user=maker["email"])["token"])
    project = server.add_project(repo, verify="true")
    new = {"project": project, "title": "Tidy", "schedule": "0 0 29 2 *", "land": True}
    new["body"] = f"until test -e {go}; do sleep 0.05; done; touch tidied"
    working, held = (f"/cron/{theirs.post('/api/cron', json=new).json()['id']}" for _ in "12")
    server.post(f"{working}/firings")
    task = wait_for(lambda: server.get(f"{working}/firings")[0]["task_id"])
    pause = partial(server.call, "PUT", "/settings/automation.paused")
    pause(json={"value": True})
    assert server.post(f"{held}/firings")["state"] == "waiting"

    server.call("DELETE", f"/users/{maker['id']}")

    reason = f"It was made by {maker['email']}, who was removed."
    wait_for(lambda: server.get(f"{held}/firings")[0]["note"] == reason)
    pause(json={"value": False})
    server.post(f"{held}/firings")
    firings = [(each["state"], each["note"]) for each in server.get(f"{held}/firings")]
    assert firings == [("skipped", reason)] * 2
    assert "--on" in server.cli("cron", "list", "--project", project).stdout
    go.touch()
    wait_for(lambda: server.get(f"/tasks/{task}")["stage"] == "done")
    assert server.get(f"/tasks/{task}")["landing"] is None

    assert server.call("PATCH", held, json={"enabled": False})["stopped"] == reason
    taken = server.call("PATCH", held, json={"enabled": True})
    assert (taken["made_by"], taken["stopped"], bool(taken["next_at"])) == ("owner", None, True)
    server.post(f"{held}/firings")
    wait_for(lambda: server.get(f"{held}/firings")[0]["task_id"])
    for job in (working, held):
        server.call("DELETE", job)


def test_the_assistants_socket_hears_nothing_once_its_token_has_expired(server):
    with People(server) as people:
        email, session = people.people["user"]["email"], people.sessions["user"]
        brief = server.post("/tokens", name="brief", user=email, days=4 / 86400)["token"]
        socket = people.listen(server.client(brief).get("/api/v1/realtime/token").json()["token"])
        wait_for(lambda: not people.answers(READS["user"], brief)())
        people.post(session, "/v1/chat", message="Hello")
        with pytest.raises(ConnectionClosed):
            socket.recv(45)


def test_a_request_that_waits_gets_nothing_once_its_token_has_ended(server):
    token = server.post("/tokens", name="waits", capabilities=["tasks:read"])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.client(token["token"]).get, "/api/events?wait=50")
        wait_for(lambda: server.get("/tokens")[-1]["last_used_at"], "it to be let in")
        server.call("DELETE", f"/tokens/{token['id']}")
        assert waiting.result().status_code == 401
