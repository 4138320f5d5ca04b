import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from dalang.agents.base import PermissionMode
from dalang.agents.hooks import Answer
from dalang.agents.signals import Asked, PromptSubmitted, ToolFinished, TurnEnded
from dalang.agents.terminal.screen import InputBox
from dalang.system.sandbox_view import Access
from tests.agents.rig import Rig
from tests.support.agent_homes import DUMMY_KEY
from tests.support.agent_steps import ask_user

pytestmark = pytest.mark.slow


async def test_a_first_start_with_the_entrys_own_key_meets_no_dialog(claude: Rig) -> None:
    state = claude.home.folder / ".claude.json"
    state.unlink()
    claude.adapter.own_variables = ["ANTHROPIC_API_KEY"]
    claude.env["CLAUDECODE"] = "1"
    await claude.start("Hello.")
    await claude.finish_turn_unasked()

    assert DUMMY_KEY[-20:] not in state.read_text()
    assert '"hasTrustDialogAccepted": true' not in state.read_text()
    assert not any(DUMMY_KEY in file.read_text() for file in claude.request.folder.glob("claude-*"))


async def test_the_probe_says_who_pays(claude: Rig) -> None:
    found = await claude.adapter.probe()
    assert "ANTHROPIC_API_KEY" in (found.login or "")
    assert "billed to that key" in (found.warning or "")
    assert DUMMY_KEY[-20:] not in repr(found)

    refusal = {"customApiKeyResponses": {"rejected": [DUMMY_KEY[-20:]]}}
    (claude.home.folder / ".claude.json").write_text(json.dumps(refusal))
    assert "not logged in" in ((await claude.adapter.probe()).problem or "")


async def test_chained_questions_take_free_text_and_esc_shows_in_the_state(claude: Rig) -> None:
    options = [{"label": label, "description": ""} for label in ("Ham", "Egg", "Leek")]
    parts = [
        {"question": "Which?", "header": "A", "options": options, "multiSelect": True},
        {"question": "And then?", "header": "B", "options": options, "multiSelect": False},
    ]
    chained = {"tool": "AskUserQuestion", "input": {"questions": parts}}
    claude.model.when("Ask", chained, ask_user("claude", "Sure?", "Yes", "No"))
    await claude.start("Ask me.")

    hook = await claude.next_hook(Asked)
    assert [part.multiple for part in hook.report.signal.parts] == [True, False]
    hook.reply.set_result(
        claude.adapter.hooks.write(hook.payload, Answer(["Ham, Leek", "my own words"]))
    )
    finished = (await claude.next_hook(ToolFinished)).report.signal
    assert finished.answers == ("Ham, Leek", "my own words")
    assert finished.fingerprint == hook.report.signal.fingerprint

    conversation = (await claude.next_hook(Asked)).report.conversation_id
    assert claude.model.saw("my own words")
    await claude.until(lambda: claude.shows("1. Yes"))
    assert not claude.adapter.tui.is_idle(conversation)
    claude.tmux("send-keys", "Escape")
    await claude.until(lambda: claude.adapter.tui.is_idle(conversation))


async def test_a_failure_of_the_model_service_ends_the_turn_with_an_error(claude: Rig) -> None:
    claude.model.when("Fail", {"error": 400})
    await claude.start("Fail now.")
    await claude.next_hook(PromptSubmitted)
    assert (await claude.next_hook(TurnEnded)).report.signal.error


async def test_a_hint_in_the_input_box_is_no_draft_but_text_behind_the_cursor_is(
    claude: Rig,
) -> None:
    claude.model.when("Think", {"until": (done := threading.Event())})
    await claude.start("Think.")
    await claude.until(lambda: claude.model.requests)
    claude.tmux(
        "load-buffer", "-", ";", "paste-buffer", "-p", ";", "send-keys", "Enter", stdin="Hi"
    )
    await claude.until(lambda: claude.shows("edit queued messages"))
    assert claude.adapter.tui.input_box(claude.screen()) is InputBox.EMPTY

    claude.tmux("send-keys", "draft", "Home")
    await claude.until(lambda: claude.shows("draft") and claude.screen().cursor_x == 2)
    assert claude.adapter.tui.input_box(claude.screen()) is InputBox.FILLED
    done.set()


@pytest.mark.slow
async def test_without_dalangs_sandbox_its_own_keeps_to_the_view(claude: Rig) -> None:
    """As on macOS."""
    (secret := claude.folder / "secret").write_text("the-secret")
    claude.reach.view.access[secret] = Access.NONE
    claude.env["GEMINI_API_KEY"] = "the-secret"
    claude.reach = replace(claude.reach, withheld=["GEMINI_API_KEY"])
    script = f"cat {secret}; printenv GEMINI_API_KEY; touch {claude.repo}/theirs mine"
    script += "; echo ran-$((1 + 1))"
    read = {"tool": "Read", "input": {"file_path": str(secret)}}
    claude.model.when("Work", {"shell": script}, read)
    await claude.start("Work now.", permission_mode=PermissionMode.AUTO)
    await claude.finish_turn_unasked()

    assert claude.model.saw("ran-2")
    assert not claude.model.saw("the-secret")
    assert [(claude.worktree / "mine").exists(), (claude.repo / "theirs").exists()] == [True, False]


async def test_the_repositorys_allow_rules_hold_without_saved_trust(claude: Rig) -> None:
    (claude.repo / ".claude").mkdir()
    rules = {"permissions": {"allow": ["Bash(python3 *)"]}}
    (claude.repo / ".claude/settings.json").write_text(json.dumps(rules))
    claude.model.when("Count", {"shell": "python3 -c 'print(6 * 7)'"})
    await claude.start("Count.")
    await claude.finish_turn_unasked()
    assert "42" in claude.model.heard("tool")[0]


async def test_a_resume_gets_the_instructions_of_today(claude: Rig) -> None:
    await claude.start("Hello.", instructions="Old order.")
    report = (await claude.finish_turn_unasked()).report
    await claude.until(lambda: Path(report.transcript_path).exists())
    await claude.until(lambda: "Old order." in Path(report.transcript_path).read_text())
    claude.kill()

    await claude.start("Again.", instructions="New order.", resume=report.conversation_id)
    await claude.finish_turn_unasked()
    assert claude.model.requests[-1].contains("New order.")
