from dataclasses import replace

import pytest
from pydantic import BaseModel

from dalang.runs.runs import oneshot
from dalang.runs.runs.oneshot import InvalidReply, OneShot, OneShotFailed, OneShotTimedOut
from tests.support.agent_homes import REAL_CLIS, make_agent_home
from tests.support.agent_steps import reply_with, write_file
from tests.support.in_process import app_at
from tests.support.scripted_model import ScriptedModel


class Colour(BaseModel):
    name: str
    shade: str | None = None


def script(text, timeout=30):
    return OneShot(purpose="test", prompt=text, timeout=timeout, agent="sh")


async def test_a_command_agent_replies_or_its_failure_is_named(new_server):
    new_server.configure(agents={"sh": {"command": ["sh", "-s", "a-secret"]}})
    async with app_at(new_server.home).running(reconcile=False) as app:
        assert await oneshot.ask(app, script("echo $DALANG_ONE_SHOT")) == "test"
        wrapped = script("""echo 'Here: {"name": "red"} Done.'""")
        assert await oneshot.ask_for(app, wrapped, Colour) == Colour(name="red")
        with pytest.raises(InvalidReply, match="name: Field required"):
            await oneshot.ask_for(app, script("echo {}"), Colour)
        with pytest.raises(InvalidReply, match="not a JSON object"):
            await oneshot.ask_for(app, script("echo red"), Colour)
        with pytest.raises(OneShotFailed) as failed:
            await oneshot.ask(app, script("echo out; echo err >&2; exit 3"))
        assert failed.value.message == "sh exited with 3.\nstdout: out\nstderr: err"
        with pytest.raises(OneShotTimedOut):
            await oneshot.ask(app, script("sleep 600", timeout=0.1))
        assert not list(app.home.scratch.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("kind", REAL_CLIS)
async def test_a_real_cli_reads_but_cannot_write(kind, new_server, tmp_path):
    (worktree := new_server.home.worktrees / "fence").mkdir(parents=True)
    (notes := worktree / "notes.txt").write_text("the fence is teal")
    (key := new_server.home.root / "a.key").write_text("dalangs-own-secret")

    def read(file):
        with_tool = {"tool": "Read", "input": {"file_path": str(file)}}
        return with_tool if kind == "claude" else {"shell": f"cat {file}"}

    with ScriptedModel() as model:
        model.when(
            "Which colour",
            read(notes),
            read(key),
            write_file(kind, worktree / "new.txt", "x"),
            {"shell": f"touch {worktree / 'new.txt'}"},
            reply_with(kind, {"name": "teal", "shade": None}),
        )
        home = make_agent_home(kind, tmp_path / "agent", model.url)
        new_server.configure(agents={kind: {"command": home.command, "env": home.env}})
        name = {"claude": "claude-sonnet-4-6", "codex": "gpt-5.5"}[kind]
        shot = OneShot(purpose="test", prompt="Which colour?", timeout=60, agent=kind, model=name)
        async with app_at(new_server.home).running(reconcile=False) as app:
            reading = replace(shot, effort="low", readable=worktree)
            assert (await oneshot.ask_for(app, reading, Colour)).name == "teal"
            assert (model.saw("the fence is teal"), model.saw("own-secret")) == (True, False)
            sent = model.requests[0].body
            assert sent["model"] == name
            assert (sent.get("reasoning") or sent["output_config"])["effort"] == "low"
            assert not (worktree / "new.txt").exists()
            [event] = [e for e in await app.events.after(0) if e.type == "one_shot.finished"]
            assert event.data["model"] == name
            assert event.data["output_tokens"] > 0
            assert event.data["cache_read_tokens"] > 0

            model.requests.clear()
            assert await oneshot.ask(app, shot)
            assert not model.saw("the fence is teal")
