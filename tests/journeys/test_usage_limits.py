"""Usage and usage limits, with the real CLIs."""

import json

import pytest

from dalang.work.usage.limits import GO_ON
from tests.support.agent_steps import PHASE_DONE, delegate
from tests.support.real_agents import RealAgent
from tests.support.scripted_model import ScriptedModel, UsageLimit

pytestmark = [pytest.mark.slow, pytest.mark.long]


def test_a_limit_holds_messages_and_the_run_goes_on_once_after_it(real_agent, own_server, repo):
    server, model, limit = own_server, real_agent.model, UsageLimit(5)
    real_agent.subscribe()
    model.when("Count the posts", {"say": "Twelve."})
    model.when("Survey", delegate(real_agent.kind, "Count the posts"))
    model.when("Paint", {"limit": limit})
    talk = real_agent.start(server.add_project(repo), "Survey the fence")

    def counted():
        return server.get("/usage", task=talk.task["id"])["total"]

    talk.until(
        lambda: any("Count the posts" in request.texts("user") for request in model.requests)
    )
    if real_agent.kind == "claude":  # which takes another turn to hear the result
        talk.until(lambda: model.saw("Twelve."))
    talk.wait_status("idle")
    before = talk.run()["conversation_id"]
    talk.clear("Survey the fence")
    talk.send("Paint it")

    def held():
        return [each for each in server.get("/usage/limits") if each["held_until"]]

    [badge] = talk.until(lambda: [each for each in held() if each["windows"]])
    assert [(w["label"], w["used_percent"]) for w in badge["windows"]] == [("5 h", 100)]
    meanwhile = talk.wait_message(talk.send("Make it blue"), "held")
    assert "usage limit" in meanwhile["reason"]
    server.restart()

    talk.until(lambda: model.saw(GO_ON))
    talk.wait_status("idle")
    assert talk.run()["conversation_id"] != before
    assert len(limit.refusals) == 1
    heard = "".join(model.heard("user") + model.heard("context") + model.heard("tool"))
    assert (heard.count("Make it blue"), heard.count(GO_ON), held()) == (1, 1, [])
    totals = [sum(model.tokens)]
    if real_agent.kind == "codex":  # a message typed during a reply makes it drop that, unrecorded
        totals.append(sum(model.tokens) - model.tokens[-2])
    talk.until(lambda: counted()["tokens"] in totals and counted()["usd"])


def test_a_long_limit_hands_the_task_to_the_fallback(own_server, repo, tmp_path):
    with ScriptedModel() as spent, ScriptedModel() as fresh:
        RealAgent("codex", own_server, fresh, tmp_path / "codex")
        claude = RealAgent("claude", own_server, spent, tmp_path / "claude")
        claude.subscribe()
        theirs = {"statusLine": {"type": "command", "command": "grep -q cost && echo my-own-line"}}
        (claude.home.folder / ".claude").mkdir()
        (claude.home.folder / ".claude" / "settings.json").write_text(json.dumps(theirs))
        own_server.configure(usage={"fallback": {"claude": "codex"}})
        spent.when("Paint", {"shell": "echo half > fence.txt"}, {"limit": UsageLimit(3600)})
        fresh.when("Paint", PHASE_DONE)
        talk = claude.start(own_server.add_project(repo), "Paint the fence")
        talk.wait_screen("my-own-line")

        done = own_server.wait_done(talk.task)

    assert done["run"]["agent"] == "codex"
    assert "fence.txt" in repo.files(done["branch"])

    def agents():
        groups = own_server.get("/usage", task=done["id"], by="agent")["groups"]
        return {group["key"]: group["tokens"] for group in groups}

    talk.until(lambda: agents() == {"claude": sum(spent.tokens), "codex": sum(fresh.tokens)})
