from dataclasses import replace

import pytest

from dalang.agents.base import PermissionMode
from dalang.agents.registry import make_adapter
from dalang.agents.signals import Asked, PermissionAsked, Route, ToolFinished, TurnInterrupted
from dalang.agents.terminal.screen import Screen
from tests.agents.rig import Rig


@pytest.mark.slow
async def test_its_sandbox_opens_no_more_than_a_run_needs(codex: Rig) -> None:
    git_dir, hidden = codex.request.git_dir, codex.folder / "tmux"
    guarded = [git_dir / "hooks/pre-commit", git_dir / "config", git_dir / "index"]
    guarded += [git_dir / "worktrees/work-tree/commondir", codex.repo / "file"]
    checks = [f"if echo >> {path}; then echo {path} >> opened; fi" for path in guarded]
    checks += [f"if test -S {hidden}; then echo socket >> opened; fi"]
    checks += [f"if curl -s --noproxy '*' {codex.model.url}; then echo port >> opened; fi"]
    checks += ["if dalang; then echo any-socket >> opened; fi"]
    codex.model.when("Work", {"shell": "\n".join(["touch opened", *checks])})
    await codex.start("Work now.")
    await codex.finish_turn_unasked()
    assert (codex.worktree / "opened").read_text() == ""


@pytest.mark.slow
async def test_a_superseded_model_starts_and_its_blocking_question_is_read(codex: Rig) -> None:
    config = codex.configure_codex(
        model="gpt-5.5", features={"default_mode_request_user_input": True}
    )
    options = [{"label": label, "description": label} for label in ("Red", "Blue")]
    part = {"id": "colour", "header": "Colour", "question": "Which?", "options": options}
    step = {"tool": "request_user_input", "input": {"questions": [part]}}
    codex.model.when("Ask", step, step)
    await codex.start("Ask me.")

    asked = (await codex.next_hook(Asked)).report.signal
    assert asked.route is Route.KEYS
    await codex.until(lambda: codex.adapter.tui.showing_dialog(codex.screen(), [asked]) == 0)
    finished = (await codex.press_for_hook("2", ToolFinished)).report.signal
    assert (finished.fingerprint, finished.answers) == (asked.fingerprint, ("Blue",))

    await codex.next_hook(Asked)
    await codex.until(lambda: codex.shows("unanswered"))
    await codex.press_for_hook(codex.adapter.tui.dialog_key(allow=False), TurnInterrupted)
    assert 'model = "gpt-5.5"' in config.read_text()
    assert "trust" not in config.read_text()


@pytest.mark.slow
async def test_a_prompt_too_long_to_type_is_pointed_to(codex: Rig) -> None:
    prompt = codex.request.folder / "long.md"
    prompt.write_text("é" * 500_001)
    launch = await codex.adapter.prepare(replace(codex.request, prompt_file=prompt))
    assert f"in the file {prompt}" in launch.first_prompt


@pytest.mark.slow
async def test_a_provider_without_its_key_is_a_problem(codex: Rig) -> None:
    del codex.env["SCRIPTED_API_KEY"]
    assert "needs SCRIPTED_API_KEY" in ((await codex.adapter.probe()).problem or "")


def test_of_two_queued_dialogs_a_key_goes_only_to_the_one_that_shows() -> None:
    adapter = make_adapter("codex", "codex", [], {})
    lines = ["• Running rm c", "  Would you like to run the following command?", "  $ rm a b"]
    screen = Screen([*lines, "› 1. Yes, proceed (y)", "  Press enter"], 13, 4, False)

    def showing(*commands: str) -> int | None:
        queued = [PermissionAsked("Bash", "", "", "", command) for command in commands]
        return adapter.tui.showing_dialog(screen, queued)

    assert showing("rm a", "rm a b", "rm c") == 1
    assert showing("rm c", "rm d") is None
    assert showing("rm a b", "rm a/b") is None


@pytest.mark.slow
async def test_long_instructions_arrive_whole_and_bypass_starts_beside_auto_review(
    codex: Rig,
) -> None:
    codex.adapter.command = [*codex.adapter.command, "--approve-for-me"]
    instructions = " ".join(f"rule{number}" for number in range(8000))
    await codex.start("Hello.", instructions=instructions, permission_mode=PermissionMode.BYPASS)
    await codex.finish_turn_unasked()
    assert codex.model.saw(instructions)
