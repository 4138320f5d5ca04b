"""Who pays, and whose conversation it is."""

import json

import pytest

from dalang.agents.oneshot import OneShotRequest
from tests.agents.rig import Rig
from tests.support.agent_homes import DUMMY_KEY
from tests.support.token_server import TokenServer

pytestmark = pytest.mark.slow

KEY = "ANTHROPIC_API_KEY"


def decide(claude: Rig, verdict: str) -> None:
    state = {"customApiKeyResponses": {verdict: [DUMMY_KEY[-20:]]}}
    (claude.home.folder / ".claude.json").write_text(json.dumps(state))


@pytest.mark.parametrize(
    ("verdict", "own", "is_billed"),
    [("approved", [], True), ("none", [KEY], True), ("none", [], False), ("rejected", [], False)],
)
async def test_a_key_reaches_a_run_or_a_one_shot_only_with_consent(claude, verdict, own, is_billed):
    decide(claude, verdict)
    claude.adapter.own_variables = own
    run = await claude.adapter.prepare(claude.request)
    for launch in (run, claude.adapter.one_shot(OneShotRequest(claude.request.folder))):
        assert (DUMMY_KEY in {**claude.env, **launch.env}.values()) is is_billed


async def test_with_only_an_unapproved_key_nothing_starts_until_it_is_approved(claude: Rig):
    decide(claude, "none")
    assert "you have not approved billing it" in (await claude.adapter.probe()).problem


async def test_a_subscription_goes_before_an_unapproved_key(claude: Rig):
    with TokenServer(claude.folder) as tokens:
        tokens.log_in(claude.home, seconds=9999)
        claude.env.update(claude.home.env)
        assert KEY in claude.env
        assert (await claude.adapter.probe()).login == "your Claude max subscription"


async def test_the_conversation_of_another_account_is_not_resumed(claude: Rig):
    with TokenServer(claude.folder) as tokens:
        tokens.log_in(claude.home, seconds=9999)
        claude.env.update(claude.home.env)
        await claude.start("Hello.")
        report = (await claude.finish_turn_unasked()).report
        conversation = report.conversation_id, report.transcript_path
        await claude.until(lambda: claude.adapter.can_resume(*conversation))
        claude.kill()

        tokens.log_in(claude.home, seconds=9999, account="bob")
        assert not claude.adapter.can_resume(*conversation)
