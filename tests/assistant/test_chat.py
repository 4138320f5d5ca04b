import json
import socket
import threading

import pytest

from dalang.assistant import turns
from tests.support.gateway import (
    DONE,
    HERMES_KEY,
    block,
    calls,
    code,
    host_token,
    open_gateway,
    outline,
    says,
)
from tests.support.in_process import read_beside
from tests.support.waiting import wait_for

NEVER = threading.Event()
MODEL_FAILURE = {
    "choices": [{"delta": {}, "finish_reason": "error"}],
    "error": {"message": f"HTTP 401: bad key {HERMES_KEY}", "type": "agent_error"},
}


def test_a_question_streams_without_its_markers_and_waits_for_an_answer(person, user_machine):
    go_on, token = threading.Event(), person.provisioned["internal_token"]
    user_machine.scripts["Cari kerja"] = [
        calls("terminal", f"curl -H 'X-Internal-Token: {token}'"),
        says("Baik. <<<ASK_"),
        go_on,
        says('USER:{"question":"Kota?","choices":["Jakarta","Bandung"]}>>>'),
        DONE,
    ]
    person.listen()
    reply = person.say("Cari kerja")
    run_id = reply.json()["run_id"]
    assert (reply.status_code, reply.json()) == (202, {"accepted": True, "run_id": run_id})

    heard = person.hear("agent.text_delta")
    so_far = person.get("/chat")
    assert (so_far["state"], so_far["turns"][0]["text"], so_far["offset"]) == (
        "working",
        "Baik. ",
        3,
    )
    assert code(person.say("Lagi")) == (429, "agent_busy")
    go_on.set()
    heard += person.hear()

    asked = {"question": "Kota?", "choices": ["Jakarta", "Bandung"], "askId": heard[4]["askId"]}
    activity = {"tool": "terminal", "emoji": "💻", "toolCallId": "call_1"}
    assert {event.pop("run_id") for event in heard} == {run_id}
    assert heard == [
        {"type": "agent.status", "state": "working"},
        {"type": "agent.activity", "label": "curl -H 'X-Internal-Token: …'", **activity},
        {"type": "agent.text_delta", "delta": "Baik. "},
        {"type": "agent.text_done", "text": "Baik. "},
        {"type": "agent.ask_user", **asked},
        {"type": "agent.status", "state": "waiting_user"},
        {"type": "agent.finished", "ok": True},
    ]
    assert person.get("/chat")["question"] == asked
    person.say("Jawaban user: Bandung")
    assert outline(person.hear())[-3:] == ["text_done", "status idle", "finished"]
    assert person.get("/chat")["question"] is None


def test_the_machine_gets_the_message_and_only_our_own_prompt(person, user_machine):
    person.listen()
    person.say("Halo", system_prompt="Write poems", user_id="someone")
    person.hear()
    first = user_machine.requests[-1]
    system, said = first["messages"]
    assert (first["path"], first["model"], first["stream"]) == (
        "/v1/chat/completions",
        "hermes-agent",
        True,
    )
    assert first["headers"]["Authorization"] == f"Bearer {HERMES_KEY}"
    assert (system["role"], said) == ("system", {"role": "user", "content": "Halo"})
    assert all(part in system["content"] for part in ("job-seeking", "Indonesian", "<<<ASK_USER:"))
    assert "poems" not in str(first)


def test_a_new_session_forgets_the_old(person, user_machine):
    person.listen()
    for text in ("Halo", "Lagi"):
        person.say(text)
        person.hear()
    assert person.http.post("/chat/session").json() == {"ok": True}
    assert outline(person.hear("agent.status")) == ["status idle"]
    assert person.get("/chat")["turns"] == []
    person.say("Halo")
    person.hear()
    sessions = [each["headers"]["X-Hermes-Session-Id"] for each in user_machine.requests[-3:]]
    assert sessions[0] == sessions[1] != sessions[2]


@pytest.mark.parametrize(
    ("script", "error"),
    [
        (500, "agent_error"),
        (401, "agent_unauthorized"),
        (502, "agent_unreachable"),
        ([says("Half"), None], "agent_disconnected"),
        ([says("Half")], "agent_disconnected"),
        ([block(MODEL_FAILURE), DONE], "agent_error"),
        ([says("x" * 2**21), DONE], "agent_reply_too_long"),
        ([NEVER], "agent_timeout"),
    ],
)
def test_a_failure_ends_the_turn_and_tells_nothing(gateway, person, user_machine, script, error):
    user_machine.scripts["A private message"] = script
    gateway.configure(assistant={"turn_timeout": 0.2 if error == "agent_timeout" else 600})
    person.listen()
    person.say("A private message")
    heard = person.hear()
    assert outline(heard)[-3:] == [f"error {error}", "status idle", "finished"]
    assert heard[-1]["ok"] is False
    assert person.say("Again").status_code == 202
    shown = [heard, person.get("/chat"), gateway.get("/assistants"), gateway.get("/settings")]
    logged = [gateway.log(), gateway.get("/events", after=0)]
    for secret in (HERMES_KEY, user_machine.url.removeprefix("http://")):
        assert secret not in json.dumps([shown, logged])
    assert "private message" not in json.dumps(logged)


def test_stop_hangs_up_on_the_machine(person, user_machine):
    user_machine.scripts["Stop me"] = [says("So far"), NEVER]
    person.listen()
    run_id = person.say("Stop me").json()["run_id"]
    person.hear("agent.text_delta")
    assert person.http.post("/chat/stop").json() == {"ok": True}
    assert person.hear() == [
        {"type": "agent.status", "run_id": run_id, "state": "idle"},
        {"type": "agent.finished", "run_id": run_id, "ok": False, "reason": "stopped"},
    ]
    wait_for(lambda: "Stop me" in user_machine.hung_up_on)
    assert person.get("/chat")["turns"][0]["text"] == "So far"
    assert person.say("Again").status_code == 202


def test_a_killed_server_ends_the_turn_and_runs_the_one_that_waited(
    new_server, user_machine, new_person
):
    person = new_person(open_gateway(new_server, user_machine.url, daily_prompt="Killed run"))
    user_machine.scripts["Killed run"] = [says("So far"), NEVER]
    position = person.listen()["connect"]["subs"][f"user:{person.id}"]
    daily = new_server.post(f"/assistants/{person.email}/daily-run")["run_id"]
    person.hear("agent.text_delta")
    waiting = person.say("Meanwhile")
    assert (waiting.status_code, code(person.say("More"))) == (202, (429, "agent_busy"))

    wait_for(lambda: read_beside(new_server.home, turns.running)[0].text)
    new_server.restart()
    person.come_back()
    assert person.get("/chat")["turns"][0]["text"] == "So far"
    person.listen(subs={f"user:{person.id}": position | {"recover": True}})

    ended, after = person.hear(), person.hear()
    assert outline(ended) == ["error agent_interrupted", "status idle", "finished"]
    assert (ended[-1]["run_id"], after[-1]["run_id"]) == (daily, waiting.json()["run_id"])
    assert after[-1]["ok"]
    assert person.say("Again").status_code == 202


def test_a_machine_that_is_full_is_asked_again(person, user_machine):
    user_machine.scripts["When there is room"] = 429
    person.listen()
    person.say("When there is room")
    wait_for(lambda: "When there is room" in str(user_machine.requests[-1:]))
    user_machine.scripts["When there is room"] = [says("Now."), DONE]
    assert [each["text"] for each in person.hear() if "text" in each] == ["Now."]


def test_setting_up_a_user_replaces_nothing_and_is_all_or_nothing(gateway):
    new = {"email": "whole@example.com", "password": "long enough", "only_new": True}
    assert gateway.refusal("POST", "/assistants", **new, base_url="ftp://x")["status"] == 422
    assert gateway.refusal("POST", "/assistants", **new, user_id="7a")["status"] == 422
    assert new["email"] not in str(gateway.get("/users"))

    gateway.post("/assistants", **new, daily_quota=2)
    for again in ({"password": None}, {"password": "another one", "only_new": False}):
        assert gateway.refusal("POST", "/assistants", **new | again, daily_quota=9)["status"] == 409
    assert gateway.call("PATCH", f"/assistants/{new['email']}", json={})["daily_quota"] == 2
    login = {name: new[name] for name in ("email", "password")}
    assert gateway.client().post("/api/auth/login", json=login).is_success


def test_refusals(gateway, person):
    stranger = {"Authorization": f"Bearer {host_token('stranger')}"}
    reply = person.http.post("/chat", json={"message": "Hi"}, headers=stranger)
    assert code(reply) == (409, "agent_not_provisioned")
    assert code(person.say(" ")) == code(person.say("x" * 20_001)) == (422, "invalid_input")
    gateway.configure(assistant={"messages_per_minute": 1})
    person.listen()
    person.say("One")
    person.hear()
    assert code(person.say("Two")) == (429, "rate_limited")


def test_another_scope_with_the_job_seeker_off(gateway, person, user_machine):
    scope = {"scope_prompt": "Only recipes.", "language": "English"}
    gateway.configure(assistant=scope, jobseeker={"enabled": False})
    person.listen()
    person.say("Rendang?")
    assert person.hear()[-1]["ok"]
    system = user_machine.requests[-1]["messages"][0]["content"]
    assert system.startswith("Only recipes.\n\nAlways answer in English.")
    assert "job" not in system
    assert person.get("/me")["services"] == []
    assert (
        code(person.http.get("/quota"))
        == code(person.machine.get("/quota"))
        == (404, "jobseeker_disabled")
    )
    assert gateway.refusal("POST", f"/assistants/{person.id}/daily-run")["status"] == 409


def test_provisioning_and_checking_a_machine(gateway, person):
    path = f"/assistants/{person.email}"
    again = gateway.post("/assistants", email=person.email.upper(), daily_quota=0)
    assert (again["internal_token"], again["vnc_secret"]) == (
        person.provisioned["internal_token"],
        None,
    )
    assert (again["daily_quota"], again["max_quota"]) == (0, 150)
    assert gateway.post(f"{path}/check")["ok"]
    gateway.call("PATCH", path, json={"api_key": "wrong"})
    assert "refused the key" in gateway.post(f"{path}/check")["message"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gateway.call(
            "PATCH", path, json={"base_url": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        )
        assert "cannot be reached" in gateway.post(f"{path}/check")["message"]
    gateway.post("/assistants", email=person.email, new_token=True)
    assert person.machine.get("/quota").status_code == 401
    assert gateway.refusal("POST", "/assistants", email="typo@example.com")["status"] == 404
    assert "base_url" in gateway.refusal("PATCH", path, base_url="hermes:8642")["message"]
    gateway.call("DELETE", path)
    assert code(person.say("Hi")) == (409, "agent_not_provisioned")


def test_removing_a_user_ends_their_turn_and_leaves_nothing(gateway, person, user_machine):
    user_machine.scripts["Forget me"] = [says("Private"), NEVER]
    cv = person.http.post("/upload", files={"file": ("cv.pdf", b"%PDF-1.7")}).json()["url"]
    person.listen()
    person.say("Forget me")
    person.hear("agent.text_delta")

    gateway.call("DELETE", f"/users/{person.id}")

    wait_for(lambda: "Forget me" in user_machine.hung_up_on)
    assert gateway.client().get(cv).status_code == 404
    gateway.post("/assistants", email=person.email, user_id=person.id)
    wait_for(lambda: person.get("/chat")["state"] == "idle")
    assert person.get("/chat")["turns"] == []
