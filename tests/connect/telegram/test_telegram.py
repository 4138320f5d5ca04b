"""The bot, on a stand-in for Telegram. Most of these share one server."""

import json
import sqlite3
import threading
from contextlib import closing, suppress

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dalang.connect.telegram import texts
from tests.support.server import Server
from tests.support.talk import Talk
from tests.support.telegram import BOT_TOKEN, GROUP, OWNER, Telegram
from tests.support.waiting import wait_for

STRANGER, PERSON = 666, f"user:telegram:{OWNER}"


@pytest.fixture
def telegram():
    with closing(Telegram()) as telegram:
        yield telegram


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    with closing(Telegram()) as bot, closing(Server(tmp_path_factory.mktemp("telegram"))) as server:
        bot.connect(server.start())
        yield server, bot


@pytest.fixture
def server(connected):
    yield (server := connected[0])
    server.post("/runs/stop")
    server.call("PATCH", "/telegram", json={"bot_token": BOT_TOKEN, "chat_id": 0})


@pytest.fixture
def bot(server, connected):
    """The Telegram that `server` is connected to, with nothing left to send."""
    bot = connected[1]
    bot.write("/effort")
    wait_for(lambda: bot.messages and "The effort is" in bot.messages[-1]["text"])
    bot.calls.clear()
    for message in bot.messages:  # kept, since Dalang may yet edit one
        message["text"] = ""
    return bot


def asking(server: Server, project: str, text: str, *choices: str) -> Talk:
    """A run that stays, and the test asks in its name."""
    talk = Talk(server, server.start_task(project, "", title="Paint", agent="listener"))
    file = server.home.runs / talk.run_id / "token"
    wait_for(file.exists)
    client, body = server.client(file.read_text()), {"text": text, "choices": choices}

    def ask():
        with suppress(httpx2.HTTPError):
            client.post("/api/run/ask", json=body)

    threading.Thread(target=ask, daemon=True).start()
    return talk


def test_what_is_no_bot_token_agent_token_or_user_is_refused(server):
    assert "BotFather" in server.refusal("PATCH", "/telegram", bot_token="nonsense")["message"]
    assert "no login's" in server.refusal("PATCH", "/telegram", agent_token=server.token)["message"]
    assert server.refusal("PATCH", "/telegram", allowed_user_ids=[-1])["status"] == 422


def test_the_connection_can_be_tried(server, bot):
    assert server.post("/telegram/test") == {"bot_name": "dalang_bot", "sent_to": [OWNER]}


def test_a_token_that_is_not_accepted_is_reported_and_never_shown(server, bot):
    assert BOT_TOKEN not in server.home.config.read_text()
    server.call("PATCH", "/telegram", json={"bot_token": BOT_TOKEN + "x"})
    assert "does not accept" in wait_for(lambda: server.get("/telegram")["problem"])
    assert BOT_TOKEN not in json.dumps([server.log(), server.get("/telegram")])


def test_a_long_question_arrives_whole_after_the_pause_that_telegram_asks_for(server, bot, project):
    bot.troubles.append(1)
    asking(server, project, "🎨" * 3000 + " Which colour?", "Red", "Blue")
    bot.wait("Which colour?")
    refused, again = [at for method, _, at in bot.calls if method == "sendMessage"][:2]
    assert again - refused >= 1
    assert "".join(message["text"] for message in bot.messages).count("🎨") == 3000


def test_strangers_and_other_groups_get_no_answer(server, bot, project):
    asking(server, project, "Which colour?", "Red", "Blue")
    question, told = bot.wait("Which colour?"), len(bot.messages)
    for text in ("/status", "/start", "Hello"):
        bot.write(text, STRANGER)
    bot.write("/status", chat=GROUP)
    bot.tap(question, "Blue", STRANGER)
    assert "1 thing needs you" in bot.ask("/status")
    assert (len(bot.messages), bot.called("answerCallbackQuery")) == (told + 1, [])
    assert server.get("/telegram")["stranger"]["id"] == STRANGER


def test_words_for_an_operator_say_that_there_is_none(bot):
    assert "No operator is set up" in bot.ask("Hello")


def test_only_the_first_tap_answers(server, bot, project):
    talk = asking(server, project, "Which colour?", "Red" * 100, "Blue")
    question = bot.wait("Which colour?")
    first, second = bot.tap(question, "Blue"), bot.tap(question, "Red" * 20)
    assert (bot.toast(first), bot.toast(second)) == ("", "Answered: Blue")
    [answered] = talk.questions("all")
    assert (answered["answer"], answered["answered_by"]) == ("Blue", PERSON)
    wait_for(lambda: question.get("edited", "").endswith("Answered: Blue"))


def test_a_reply_in_the_group_answers(server, bot, project):
    server.call("PATCH", "/telegram", json={"chat_id": GROUP})
    talk = asking(server, project, "Why?")
    question = bot.wait("Why?")
    assert question["chat"]["id"] == GROUP
    bot.write("Because", chat=GROUP, replying_to=question)
    talk.until(lambda: [each for each in talk.questions("all") if each["answer"] == "Because"])


def test_a_kill_sends_nothing_twice(server, bot):
    """With one message on the wire and another behind it. Telegram has every update still."""
    bot.troubles.append(held := threading.Event())
    assert "/engine restart" in bot.ask("/help")
    bot.write("/engine")
    wait_for(lambda: outbox(server, "pending"))
    server.kill()
    bot.forget_offset()
    held.set()
    server.start()
    bot.wait("The operator is off")
    assert "0 tasks landed" in bot.ask("/status@dalang_bot")
    assert [len(bot.shown(text)) for text in ("/engine restart", "operator is off")] == [1, 1]
    assert [each["state"] for each in server.get("/telegram")["undelivered"]] == ["uncertain"]


def outbox(server, state):
    with closing(sqlite3.connect(server.home.database)) as db:
        return db.execute("SELECT id FROM telegram_outbox WHERE state = ?", [state]).fetchall()


def reply(text, **fields):
    return {"tool": "mcp__dalang__telegram_reply", "input": {"text": text, **fields}}


@pytest.fixture
def token(real_agent, telegram, repo):
    """The operator's, which is a real CLI."""
    server = real_agent.server
    server.add_project(repo)
    capabilities = ["tasks:read", "tasks:write", "tasks:lifecycle", "projects:read"]
    token = server.post("/tokens", name="operator", capabilities=capabilities)["token"]
    telegram.connect(server)
    server.call("PATCH", "/telegram", json={"agent_token": token})
    return token


def idle_operator(server):
    [chat] = server.get("/telegram")["chats"]
    talk = Talk(server, {"run_id": chat["run_id"]})
    talk.wait_status("idle")
    return talk


@pytest.mark.slow
@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_the_operator_acts_with_its_token_and_replies_on_purpose(real_agent, telegram, token):
    server, model = real_agent.server, real_agent.model
    task = server.post("/tasks", project="sample", title="Old idea")

    delete = {"shell": f"dalang task delete {task['id']} --yes --json"}

    model.when("I confirmed this", delete, reply(f"Deleted, with {token}"), {"say": "A thought."})
    model.when("I pressed the button: Yes", delete)
    model.when("Tidy", reply("Looking.", more=True), reply("Delete it?", choices=["Yes"]))
    telegram.write("/tidy Tidy up")
    decision = telegram.wait("Delete it?")
    assert telegram.called("sendChatAction")
    assert "4" in [poll["timeout"] for poll in telegram.called("getUpdates")]

    telegram.tap(decision, "Yes")
    confirmation = telegram.wait("Delete task: Old idea")
    assert not server.task(task).get("deleted_at")
    assert server.client(token).delete(f"/api/tasks/{task['id']}").status_code == 403
    telegram.tap(confirmation, "Confirm")
    assert telegram.wait("Deleted")["text"] == "Deleted, with [secret]"
    assert server.get("/tasks") == []
    assert telegram.toast(telegram.tap(confirmation, "Confirm")) == "Confirmed, and used."
    idle_operator(server)
    assert not telegram.shown("A thought.")
    assert server.get("/questions", state="all") == []
    audited = {(entry["type"], entry["actor"]) for entry in server.get("/audit-log")}
    assert {("task.deleted", "token:operator"), ("telegram.action_confirmed", PERSON)} <= audited


@pytest.mark.slow
@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_a_restarted_operator_has_its_memory_and_the_new_model(real_agent, telegram, token):
    server, model = real_agent.server, real_agent.model
    server.call("PUT", "/settings/telegram.personality", json={"value": "scout"})
    notes = {"tool": "mcp__dalang__telegram_remember", "input": {"memory": "They like teal."}}
    model.when("Tidy", notes, reply("Noted."), {"say": "A thought."})
    assert telegram.ask("Tidy up") == "Noted."
    talk = idle_operator(server)
    assert "next launch" in telegram.ask("/model claude-sonnet-4-6")
    assert talk.run()["model"] is None
    assert "afresh" in telegram.ask("/engine restart")
    model.requests.clear()
    assert "without a reply" in telegram.ask("Say nothing")
    told = json.dumps([request.body for request in model.requests])
    assert "They like teal." in told
    assert "Your manner" in told
    assert token not in told
    assert "Tidy up" not in told
    assert talk.run()["model"] == "claude-sonnet-4-6"
    assert "is off" in telegram.ask("/engine off")
    assert talk.run()["status"] == "exited"
    assert not model.saw("/engine")


@settings(max_examples=30)
@given(st.text("a \n🎨é", max_size=60), st.integers(2, 12))
def test_chunks_fit_and_lose_only_spaces(text, most):
    pieces = texts.chunks(text, most)
    assert all(0 < len(piece.encode("utf-16-le")) // 2 <= most for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_control_characters_and_keys_are_taken_out():
    text = f"\x1b[31mRed\x1b[0m\x07 \u202e{BOT_TOKEN} sk-ant-{'a' * 20} task-abcdefghijklmnopq"
    assert texts.sanitised(text) == "Red [secret] [secret] task-abcdefghijklmnopq"
