import json
import subprocess
import threading
import time
from pathlib import Path

import jwt
import pytest
from websockets.exceptions import ConnectionClosed

from dalang.core.http import FRAMES_PER_MINUTE
from tests.support.gateway import DONE, Handler, calls, open_gateway, outline, says, serving
from tests.support.waiting import wait_for

SECRET = "realtime-secret-0123456789abcdef-0123"
WEB = Path(__file__).parents[2] / "web"


def test_the_real_client_recovers_all_that_it_missed(gateway, person, user_machine):
    gateway.configure(assistant={"realtime_secret": SECRET})
    go_on = threading.Event()
    steps = [calls("terminal", str(n), f"call_{n}") for n in range(300)]
    user_machine.scripts["Long job"] = [says("Start"), go_on, *steps, DONE]
    expired = jwt.encode({"sub": person.id, "exp": 1}, SECRET)
    options = {"url": f"ws{person.url[4:]}/connection/websocket"}
    options["tokens"] = [expired, person.get("/realtime/token")["token"]]
    script = (Path(__file__).parent / "centrifuge_client.js").read_text()
    command = ["node", "--input-type=module", "--eval", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, cwd=WEB, **pipes) as client:

        def read(until):
            seen = [json.loads(client.stdout.readline())]
            while seen[-1]["type"] != until:
                seen.append(json.loads(client.stdout.readline()))
            return seen

        try:
            print(json.dumps(options), file=client.stdin)
            read("subscribed")
            person.listen()
            person.say("Long job")
            before = read("agent.text_delta")
            print("disconnect", file=client.stdin)
            read("disconnected")
            go_on.set()
            everything = person.hear()
            print("connect", file=client.stdin)
            subscribed, *after = read("agent.finished")
        finally:
            client.kill()
    assert subscribed == {"type": "subscribed", "recovered": True}
    assert before + after == everything
    assert len(everything) == 305


def test_a_channel_is_its_users_alone(gateway, person, new_person):
    gateway.configure(assistant={"realtime_secret": SECRET})
    other, own = new_person(gateway), f"user:{person.id}"
    claims = jwt.decode(person.get("/realtime/token")["token"], SECRET, ["HS256"])
    assert claims == {
        "sub": person.id,
        "channels": [own],
        "exp": pytest.approx(time.time() + 3600, abs=60),
    }
    epoch = person.listen()["connect"]["subs"][own]["epoch"]
    person.say("Mine")
    heard = person.hear()
    history = person.command(history={"channel": own, "limit": 9, "since": {"offset": 1}})
    assert [each["data"] for each in history["history"]["publications"]] == heard[1:]
    assert len(person.command(presence={"channel": own})["presence"]["presence"]) == 1

    subs = other.listen(subs={own: {"recover": True, "epoch": epoch}})["connect"]["subs"]
    assert list(subs) == [f"user:{other.id}"]
    for method in ("subscribe", "history", "presence", "publish"):
        assert other.command(**{method: {"channel": own}})["error"]["code"] == 103
    with pytest.raises(ConnectionClosed, match="3500"):
        other.command(refresh={"token": person.get("/realtime/token")["token"]})
    for command, closed in [
        ({"connect": {"token": jwt.encode(claims, SECRET[::-1])}}, "3500"),
        ({"history": {"channel": own}}, "3501"),
    ]:
        other.live = other.socket()
        with pytest.raises(ConnectionClosed, match=closed):
            other.command(**command)


def test_each_command_of_a_batch_counts_against_the_rate(person):
    person.listen()
    person.live.send("{}\n" * (FRAMES_PER_MINUTE + 1))
    with pytest.raises(ConnectionClosed, match="3013"):
        person.hear()


class Centrifugo(Handler):
    """Its `/api/publish`, after the source of version 6. `troubles` are played first."""

    def do_POST(self):
        body, server = self.body(), self.server
        if (self.path, self.headers["X-API-Key"]) != ("/api/publish", "api-key"):
            return self.reply(401, {})
        trouble = "down" if server.is_down else server.troubles.pop(0) if server.troubles else None
        if trouble == "down":
            return self.reply(503, {})
        if trouble == "refusal":
            return self.reply(200, {"error": {"code": 102, "message": "unknown channel"}})
        server.published.setdefault(body["idempotency_key"], (body["channel"], body["data"]))
        if trouble == "lost reply":
            self.close_connection = True
            return None
        return self.reply(200, {"result": {"offset": len(server.published), "epoch": "e"}})


def test_a_centrifugo_outage_and_a_kill_lose_nothing(new_server, user_machine, new_person):
    troubles = [None, "refusal", None, "lost reply"]
    with serving(Centrifugo, is_down=True, troubles=troubles, published={}) as centrifugo:
        new_server.env |= {
            "CENTRIFUGO_URL": centrifugo.url,
            "CENTRIFUGO_API_KEY": "api-key",
            "CENTRIFUGO_TOKEN_SECRET": SECRET,
            "REALTIME_CHANNEL_PREFIX": "seeker",
        }
        person = new_person(open_gateway(new_server, user_machine.url))
        user_machine.scripts["Outage"] = [calls("terminal", "ls"), says("Hello"), DONE]
        person.say("Outage")
        wait_for(lambda: person.get("/chat")["state"] == "idle")
        token = person.get("/realtime/token")["token"]
        new_server.kill()
        centrifugo.is_down = False
        new_server.start()
        wait_for(lambda: len(centrifugo.published) == 6)
    channels, events = zip(*centrifugo.published.values(), strict=True)
    assert (
        [*set(channels)]
        == jwt.decode(token, SECRET, ["HS256"])["channels"]
        == [f"seeker:{person.id}"]
    )
    assert outline(events) == [
        "status working",
        "activity",
        "text_delta",
        "text_done",
        "status idle",
        "finished",
    ]
    assert not troubles


def test_disabling_a_user_ends_what_is_only_signed(gateway, person):
    token = person.get("/realtime/token")["token"]
    person.listen()

    gateway.call("PATCH", f"/users/{person.id}", json={"disabled": True})

    with pytest.raises(ConnectionClosed, match="3500"):
        person.hear()
    assert person.http.get("/chat").status_code == 401
    person.live = person.socket()
    with pytest.raises(ConnectionClosed, match="3500"):
        person.command(connect={"token": token})
