"""What every adapter with turns must do, shown with its real CLI against the scripted model.

The occasional suite runs this on the ACP agents.
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from dalang.agents.base import PermissionMode
from dalang.agents.hooks import ContinueTurn, Decide, Json, RefuseTool
from dalang.agents.registry import make_adapter
from dalang.agents.signals import (
    Asked,
    PermissionAsked,
    PromptSubmitted,
    ToolFinished,
    ToolStarted,
    TurnEnded,
)
from tests.agents.rig import Hook, Rig
from tests.support.agent_homes import pinned_version
from tests.support.agent_steps import PHASE_DONE, ask_user, touch_with_permission, write_file

pytestmark = pytest.mark.slow


async def test_the_probe_tells_the_version_and_the_login(rig: Rig) -> None:
    found = await rig.adapter.probe()
    version = pinned_version(rig.kind) if rig.is_acp else rig.adapter.tested_version
    assert (found.version, found.problem) == (version, None)
    assert found.login

    (stranger := rig.folder / "stranger").mkdir()
    env = {"HOME": str(stranger), "PATH": rig.env["PATH"]}
    found = await make_adapter("new", rig.adapter.kind, rig.home.command, env).probe()
    # OpenCode has models that need no login.
    assert ("is not logged in. Run `" in (found.problem or "")) == (rig.kind != "opencode")


async def test_a_long_odd_prompt_arrives_whole_and_no_file_of_ours_is_left(rig: Rig) -> None:
    prompt = "--help /clear $(date) 'é' \"ü\"\n" + "A line of the task.\n" * 5000 + "The end."
    await rig.start(prompt)

    assert (await rig.next_hook(PromptSubmitted)).report.signal == PromptSubmitted(prompt)
    ended = await rig.finish_turn_unasked()
    assert ended.report.signal == TurnEnded("OK.")
    assert rig.model.saw(prompt)
    assert rig.model.saw(rig.request.instructions)
    assert rig.git("status", "--porcelain", "--ignored") == ""
    assert rig.tmux("display", "-p", "#{alternate_on}").strip() == "0"


async def test_edits_mode_leaves_the_everyday_work_free(rig: Rig) -> None:
    verify = "python3 -V && echo verified"
    rig.model.when(
        "Work",
        write_file(rig.kind, rig.worktree / "a.txt", "hello"),
        {"shell": verify},
        {"shell": "git add -A && git commit -m 'Add a'"},
        {"shell": "git status && git log --oneline"},
        {"shell": "dalang ask 'Which one?' --choice a"},
        PHASE_DONE,
    )
    await rig.start("Work now.", free_commands=[verify])
    await rig.finish_turn_unasked()

    assert rig.git("show", "HEAD:a.txt") == "hello\n"
    results = "\n".join(rig.model.heard("tool"))
    for proof in ("verified", "phase recorded"):
        assert proof in results
    # On Linux, Codex's own sandbox allows all Unix sockets or none.
    assert ("reached the server" in results) == (rig.kind != "codex")


async def test_ask_mode_asks_before_an_edit_but_not_before_a_question(rig: Rig) -> None:
    file = rig.worktree / "a.txt"
    rig.model.when("Work", {"shell": "dalang ask Why"}, write_file(rig.kind, file, "hello"))
    await rig.start("Work now.", permission_mode=PermissionMode.ASK)

    asked = (await rig.next_hook(PermissionAsked)).report.signal
    assert isinstance(asked, PermissionAsked)
    assert asked.subject == str(file)
    assert not file.exists()

    await rig.allow_in_terminal(file.exists)
    finished = [(await rig.next_hook(ToolFinished)).report.signal for _ in range(2)]
    assert finished[1] == ToolFinished(asked.tool, asked.summary, asked.fingerprint)


async def test_bypass_mode_asks_only_real_questions(rig: Rig) -> None:
    outside = rig.folder / "outside"
    # The protocol has no questions: an ACP agent asks with the run's MCP tool.
    question = {} if rig.is_acp else ask_user(rig.kind, "Which colour?", "Red", "Blue")
    rig.model.when("Work", {"shell": f"touch {outside}"}, question)
    await rig.start("Work now.", permission_mode=PermissionMode.BYPASS)

    asked = (await rig.next_hook(TurnEnded if rig.is_acp else Asked, PermissionAsked)).report.signal
    assert not isinstance(asked, PermissionAsked)
    if isinstance(asked, Asked):
        assert [(p.text, [c.label for c in p.choices]) for p in asked.parts] == [
            ("Which colour?", ["Red", "Blue"])
        ]
    assert outside.exists()


async def test_replies_decide_tools_and_continue_the_turn(rig: Rig) -> None:
    forbidden, allowed = rig.worktree / "forbidden", rig.folder / "allowed"

    def respond(hook: Hook) -> Json:
        match hook.report.signal:
            case ToolStarted(summary=summary) if "forbidden" in summary:
                return rig.adapter.hooks.write(hook.payload, RefuseTool("That file is not yours."))
            case PermissionAsked():
                return rig.adapter.hooks.write(hook.payload, Decide(allow=True))
            case TurnEnded() if not allowed.exists():
                return rig.adapter.hooks.write(hook.payload, ContinueTurn("One more thing."))
        return {}

    rig.respond = respond
    rig.model.when("One more thing", touch_with_permission(rig.kind, allowed), {"say": "Done."})
    rig.model.when("Work", {"shell": "touch forbidden"})
    await rig.start("Work now.")
    await rig.until(lambda: TurnEnded("Done.") in rig.signals())

    assert (forbidden.exists(), allowed.exists()) == (False, True)
    assert rig.model.saw("That file is not yours")


async def test_a_killed_conversation_resumes_in_another_folder(rig: Rig) -> None:
    await rig.start("Remember the walrus.")
    first = (await rig.finish_turn_unasked()).report
    assert first.conversation_id
    await rig.until(lambda: rig.adapter.can_resume(first.conversation_id, first.transcript_path))
    await rig.until(lambda: "OK." in Path(first.transcript_path).read_text())
    rig.kill()
    rig.git("worktree", "add", "-q", str(moved := rig.folder / "moved"))

    if rig.is_acp:  # there, the server goes on from the checkpoint
        await rig.start(None, resume=first.conversation_id, cwd=moved)
        await rig.until(lambda: rig.shows("a conversation of another folder"))
        rig.kill()
        moved = rig.worktree

    await rig.start(None, resume=first.conversation_id, cwd=moved)
    await rig.until(lambda: rig.shows("walrus"))
    await rig.until_at_its_prompt()
    assert len(rig.model.requests) == 1
    rig.kill()

    await rig.start("Go on.", resume=first.conversation_id, cwd=moved)
    second = await rig.finish_turn_unasked()
    assert second.report.conversation_id == first.conversation_id
    assert rig.is_acp or second.payload["cwd"] == str(moved)
    assert rig.model.requests[-1].contains("Remember the walrus.")
    assert rig.model.requests[-1].contains("Go on.")


async def test_pasted_text_reaches_the_model_whatever_it_looks_like(rig: Rig) -> None:
    (rig.worktree / "notes.txt").touch()
    await rig.start("Hello.")
    await rig.next_hook(PromptSubmitted)
    for text in ("/status", "/help", "!touch ran", "exit", "ends in \\", "see @no", "costs $5"):
        await rig.finish_turn_unasked()
        await rig.send(text)
        await rig.next_hook(PromptSubmitted)
        await rig.until(lambda text=text: rig.model.saw(text))
    assert not (rig.worktree / "ran").exists()


async def test_the_users_own_hooks_servers_and_instructions_still_work(rig: Rig) -> None:
    marker = rig.folder / "their-hook-ran"
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}
    program, *arguments = rig.request.mcp_command
    servers = {"theirs": {"command": program, "args": arguments}}
    if rig.kind == "claude":
        status_line = {"type": "command", "command": "echo their status line"}
        settings = rig.home.folder / ".claude" / "settings.json"
        settings.parent.mkdir()
        settings.write_text(json.dumps({"hooks": hooks, "statusLine": status_line}))
        settings.with_name("CLAUDE.md").write_text("Their own rule.")
        (rig.worktree / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    elif rig.is_acp:
        marker.touch()  # the protocol knows no hooks
        rig.add_server_and_rule(servers, "Their own rule.")
    else:
        rig.configure_codex(
            hooks=hooks, mcp_servers=servers, developer_instructions="Their own rule."
        )
    rig.model.when("Work", {"tool": "mcp__theirs__phase_done", "input": {}})
    await rig.start("Work now.", permission_mode=PermissionMode.BYPASS)
    await rig.finish_turn_unasked()

    await rig.until(marker.exists)
    assert rig.model.saw("phase recorded")
    assert rig.model.saw("Their own rule.")
    if rig.kind == "claude":
        await rig.until(lambda: rig.shows("their status line"))


async def test_preparing_twice_gives_the_same_launch(rig: Rig) -> None:
    request = replace(rig.request, resume="some-id")
    assert await rig.adapter.prepare(request) == await rig.adapter.prepare(request)
