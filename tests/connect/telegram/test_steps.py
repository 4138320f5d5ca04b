"""Polling and sending, step by step in this process, against the stand-in."""

from contextlib import closing
from datetime import timedelta

import pytest
import sqlalchemy as sa
import tomlkit

from dalang.base.accounts import tokens
from dalang.base.accounts.schemas import NewToken
from dalang.base.projects.api import get_project
from dalang.connect.telegram import (
    commands,
    confirmations,
    delivery,
    outbox,
    poller,
    replies,
    service,
)
from dalang.connect.telegram.models import Chat, Outgoing, Purpose
from dalang.connect.telegram.schemas import OperatorReply
from dalang.connect.telegram.settings import TelegramSettings
from dalang.core import actors
from dalang.core.actors import SYSTEM, Actor
from dalang.core.errors import DalangError, Forbidden, InvalidInput, TooManyRequests
from dalang.core.home import Home
from dalang.runs.runs.api import RunKind, choose_adapter, create_run
from dalang.runs.worktrees.ports import free_port
from tests.support.done_tasks import add_project
from tests.support.in_process import app_at
from tests.support.server import LISTENER
from tests.support.telegram import BOT_TOKEN, OWNER, ApiError, Telegram


class Bot(Telegram):
    """With the `app` whose bot it is."""

    def set(self, **settings):
        for name, value in settings.items():
            self.app.settings.store(TelegramSettings, name, value)

    def pass_time(self, **span):
        later = self.app.clock() + timedelta(**span)
        self.app.clock = lambda: later

    async def say(self, text, *more):
        await self.app.db.write(outbox.say, OWNER, text, *more)

    async def deliver(self):
        """Returns the seconds after which there is more to send, if there is."""
        while (wait := await delivery.RECONCILER.step(self.app, str(OWNER))) == 0:
            pass
        return wait

    async def poll(self):
        await poller.RECONCILER.step(self.app, "poll")
        await self.deliver()

    async def answer_to(self, text):
        self.write(text)
        await self.poll()
        return self.messages[-1]["text"]

    def texts(self):
        return [message["text"] for message in self.messages]

    async def states(self):
        query = sa.select(Outgoing.state).order_by(sa.text("rowid"))
        return await self.app.db.read(lambda uow: [*uow.session.scalars(query)])


@pytest.fixture
async def bot(tmp_path):
    (home := Home(tmp_path / "home")).create()
    with closing(Bot()) as bot:
        config = {"agents": {"listener": LISTENER}, "telegram": {"api_url": bot.url}}
        home.config.write_text(tomlkit.dumps(config))
        async with app_at(home).running(reconcile=False) as bot.app:
            bot.set(bot_token=BOT_TOKEN, allowed_user_ids=[OWNER])
            yield bot


@pytest.fixture
async def operator(bot, repo):
    """The run of the owner's operator, which is never launched."""
    project = await add_project(bot.app, repo)

    def add(uow):
        adapter = choose_adapter(uow.settings, "listener")
        run = create_run(uow, SYSTEM, RunKind.OPERATOR, "Ours", get_project(uow, project), adapter)
        uow.add(Chat(id=OWNER, run=run))
        return Actor("run", run.id, run.id)

    new = NewToken(name="operator", capabilities=["tasks:read"])
    bot.set(agent_token=(await bot.app.db.write(tokens.add_token, actors.OWNER, new)).token)
    return await bot.app.db.write(add)


@pytest.mark.parametrize(
    ("error", "state"),
    [
        (ApiError(403, f"Forbidden: {BOT_TOKEN}"), "failed"),
        (ApiError(502, "Bad Gateway"), "uncertain"),
    ],
)
async def test_a_lost_message_is_listed_and_holds_up_no_other(bot, error, state):
    bot.troubles.append(error)
    await bot.say("First")
    await bot.say("Second")
    await bot.deliver()
    assert (bot.texts(), len(bot.called("sendMessage"))) == (["Second"], 2)
    [lost] = (await service.show(bot.app)).undelivered
    assert (lost.state, BOT_TOKEN in lost.problem) == (state, False)


async def test_messages_wait_in_order_while_telegram_cannot_be_reached(bot):
    bot.set(api_url=f"http://127.0.0.1:{free_port()}")
    await bot.say("First")
    await bot.say("Second")
    assert await bot.deliver() > 0
    bot.set(api_url=bot.url)
    bot.pass_time(minutes=1)
    await bot.deliver()
    assert bot.texts() == ["First", "Second"]


async def test_nothing_goes_to_a_chat_that_is_allowed_no_more(bot):
    await bot.say("Private")
    bot.set(allowed_user_ids=[OWNER + 1])
    await bot.deliver()
    assert (bot.texts(), await bot.states()) == ([], ["withdrawn"])


async def test_buttons_that_are_spent_during_a_pause_are_never_sent(bot):
    bot.troubles.append(30)
    await bot.say("Which?", Purpose.QUESTION, "q", ["This"])
    assert await bot.deliver() > 0
    await bot.app.db.write(
        lambda uow: outbox.settle(uow, uow.session.scalar(sa.select(Outgoing)), "No")
    )
    bot.pass_time(minutes=1)
    await bot.deliver()
    assert (bot.texts(), await bot.states()) == ([], ["withdrawn"])


async def test_an_update_that_trips_a_bug_is_taken_once_and_holds_up_no_other(bot, monkeypatch):
    monkeypatch.setattr(commands, "_status", lambda *_: 1 / 0)
    bot.write("/status")
    await bot.answer_to("/help")
    bot.forget_offset()
    await bot.answer_to("/engine")
    assert [text[:15] for text in bot.texts()] == [
        "Dalang could no",
        "Dalang's questi",
        "The operator is",
    ]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("", "Only text"),
        ("/engine sideways", "Use /engine"),
        ("/model --print x", "must be one word"),
        ("/runtime nobody", "no agent 'nobody'"),
        ("/model", "The model is the default"),
    ],
)
async def test_words_that_ask_for_nothing_are_answered(bot, text, answer):
    assert answer in await bot.answer_to(text)


async def test_another_agent_does_not_inherit_the_model(bot):
    await bot.answer_to("/model opus")
    await bot.answer_to("/runtime listener")
    assert "listener, model default" in await bot.answer_to("/engine")


async def test_trying_a_chat_that_has_not_written_yet_says_what_to_do(bot):
    bot.troubles.append(ApiError(400, "Bad Request: chat not found"))
    with pytest.raises(DalangError, match="must write to @dalang_bot first"):
        await service.test(bot.app)


async def reply(bot, operator, text, key="one"):
    await bot.app.db.write(replies.reply, operator, OperatorReply(text=text), key)


async def test_a_reply_that_is_delivered_twice_is_sent_once(bot, operator):
    for key in ("one", "one", "two"):
        await reply(bot, operator, "Done", key)
    await bot.deliver()
    assert bot.texts() == ["Done", "Done"]


async def test_a_reply_needs_text_a_chat_and_room(bot, operator, monkeypatch):
    with pytest.raises(InvalidInput):
        await reply(bot, operator, "\x07")
    with pytest.raises(Forbidden):
        await reply(bot, Actor("run", "another", "another"), "Hello")
    monkeypatch.setattr(replies, "MOST_WAITING", 1)
    await reply(bot, operator, "First")
    with pytest.raises(TooManyRequests):
        await reply(bot, operator, "Second", "two")


async def may(bot, operator, request="DELETE /api/things/1"):
    is_allowed = await bot.app.db.write(
        confirmations._use_or_ask, operator.id, "Delete", request, {}
    )
    await bot.deliver()
    return is_allowed


async def tap(bot, label):
    bot.tap(bot.messages[-1], label)
    await bot.poll()


async def test_a_confirmation_is_asked_once_and_allows_that_request_once(bot, operator):
    assert [await may(bot, operator) for _ in "12"] == [False, False]
    assert len(bot.messages) == 1
    await tap(bot, "Confirm")
    assert not await may(bot, operator, "DELETE /api/things/2")
    assert [await may(bot, operator) for _ in "12"] == [True, False]


@pytest.mark.parametrize(
    ("label", "minutes", "shown"), [("Cancel", 0, "Cancelled."), ("Confirm", 11, "expired")]
)
async def test_a_refused_or_late_confirmation_allows_nothing(bot, operator, label, minutes, shown):
    await may(bot, operator)
    bot.pass_time(minutes=minutes)
    await tap(bot, label)
    assert shown in bot.messages[0]["edited"]
    assert not await may(bot, operator)


async def test_a_confirmation_that_is_not_used_in_time_lapses(bot, operator):
    await may(bot, operator)
    await tap(bot, "Confirm")
    bot.pass_time(minutes=11)
    assert not await may(bot, operator)


async def test_a_button_that_was_never_offered_does_nothing(bot, operator):
    await may(bot, operator)
    confirm = bot.messages[0]["buttons"][0]
    confirm["callback_data"] = confirm["callback_data"].replace(":0", ":-2")
    await tap(bot, "Confirm")
    assert not await may(bot, operator)
