"""The half of the conformance suite that needs no real CLI, and so covers every adapter."""

from pathlib import Path

import pytest

from dalang.agents.base import Adapter
from dalang.agents.hooks import Json
from dalang.agents.registry import ADAPTERS, make_adapter
from dalang.agents.terminal.screen import InputBox, Screen
from dalang.core.errors import InvalidInput

VERSIONED = [kind for kind, adapter in ADAPTERS.items() if adapter.tested_version]


@pytest.fixture(params=ADAPTERS)
def adapter(request: pytest.FixtureRequest, tmp_path: Path) -> Adapter:
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path)}
    return make_adapter("mine", request.param, ["absent-program"], env)


def fake_cli(kind: str, folder: Path, script: str) -> Adapter:
    program = folder / "cli"
    program.write_text(script)
    program.chmod(0o755)
    return make_adapter("mine", kind, [str(program)], {"HOME": str(folder)})


async def test_a_missing_program_is_named_with_a_remedy(adapter: Adapter) -> None:
    problem = (await adapter.probe()).problem or ""
    assert "'absent-program'" in problem
    assert "[agents.mine]" in problem


@pytest.mark.parametrize(
    "payload",
    [
        {},
        {"hook_event_name": "SomethingNew"},
        {"hook_event_name": 7, "session_id": []},
        {"hook_event_name": "UserPromptSubmit", "prompt": {"a": 1}},
        {"hook_event_name": "PreToolUse", "tool_name": None},
    ],
)
def test_an_unknown_or_malformed_hook_says_nothing(adapter: Adapter, payload: Json) -> None:
    assert adapter.hooks.read(payload).signal is None


def test_when_unsure_it_claims_nothing(adapter: Adapter, tmp_path: Path) -> None:
    assert not adapter.can_resume("some-id", str(tmp_path / "gone.jsonl"))
    assert not adapter.can_resume("some-id", None)


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_tui_that_is_unsure_claims_nothing(kind: str, tmp_path: Path) -> None:
    tui = make_adapter("mine", kind, [], {"HOME": str(tmp_path)}).tui
    assert not tui.is_idle("some-id")
    for screen in (Screen([], 0, 0, True), Screen(["$ half a line"], 13, 0, True)):
        assert tui.input_box(screen) is InputBox.UNSEEN


@pytest.mark.parametrize("kind", VERSIONED)
async def test_a_newer_version_is_a_warning(kind: str, tmp_path: Path) -> None:
    found = await fake_cli(kind, tmp_path, "#!/bin/sh\necho cli 10.0.1\n").probe()
    assert (found.version, found.problem) == ("10.0.1", None)
    assert "newer than" in (found.warning or "")


@pytest.mark.parametrize("kind", VERSIONED)
@pytest.mark.parametrize("script", ["#!/bin/sh\nexit 3\n", "#!/absent/node\n", "not a program"])
async def test_a_broken_install_is_a_problem(kind: str, script: str, tmp_path: Path) -> None:
    assert "Reinstall it" in ((await fake_cli(kind, tmp_path, script).probe()).problem or "")


def test_an_unknown_kind_lists_the_known_ones() -> None:
    with pytest.raises(InvalidInput, match="claude, codex, acp, command"):
        make_adapter("mine", "gemini", ["gemini"], {})


def test_a_command_agent_needs_a_command() -> None:
    with pytest.raises(InvalidInput, match=r"\[agents.mine\]"):
        make_adapter("mine", "command", [], {})
