import json
from pathlib import Path

import pytest

from tests.support.shell import Shell
from tests.work.checkpoints.samples import UNFINISHED, WAL

SETTINGS = ".claude/settings.json"


def files(shell: Shell) -> dict[Path, bytes | None]:
    found = (path for path in shell.cwd.rglob("*") if ".git" not in path.parts)
    return {path: path.read_bytes() if path.is_file() else None for path in found}


def test_install_is_repeatable_and_uninstall_leaves_nothing(bare: Shell) -> None:
    before = files(bare)
    assert bare.json("checkpoint", "install")["hook"] == "staged"
    assert bare.json("checkpoint", "install")["changed"] == []
    assert len((bare.cwd / "CLAUDE.md").read_text().splitlines()) == 2
    assert "*.sh text eol=lf" in (bare.cwd / ".gitattributes").read_text()
    bare.dalang("checkpoint", "uninstall")
    assert files(bare) == before
    assert bare.json("checkpoint", "status")["hook"] == "absent"


def test_the_users_files_are_merged_and_get_their_bytes_back(bare: Shell) -> None:
    theirs = {"hooks": [{"type": "command", "command": "say fertig ✓"}]}
    settings = {"model": "opus", "hooks": {"Stop": [theirs]}}
    bare.write(SETTINGS, json.dumps(settings, indent="\t", ensure_ascii=False) + "\n")
    bare.write("AGENTS.md", b"# Rules\r\nNo newline at the end")
    (bare.cwd / "CLAUDE.md").symlink_to("AGENTS.md")
    bare.write(".gitattributes", "*.png binary\n")
    bare.write(WAL, UNFINISHED)
    before = files(bare)

    bare.dalang("checkpoint", "install")
    bare.dalang("checkpoint", "install", "--flat")
    merged = json.loads((bare.cwd / SETTINGS).read_text())
    first, ours = merged["hooks"]["Stop"]
    assert (merged["model"], first, ours["type"]) == ("opus", theirs, "command")
    assert "/dalang-resume" in (bare.cwd / "AGENTS.md").read_text()

    bare.dalang("checkpoint", "uninstall")
    assert files(bare) == before


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (SETTINGS, "{oops", "not valid JSON"),
        (SETTINGS, '{"hooks": []}', "must have the shape"),
        (".claude/commands/dalang-pause.md", "mine", "is not Dalang's"),
        (".gitignore", ".claude/\n!.claude/WAL.md\n", ".gitignore:1"),
    ],
)
def test_a_refused_install_writes_nothing(bare: Shell, path: str, content: str, cause: str) -> None:
    bare.write(path, content)
    before = files(bare)
    assert cause in bare.refusal("checkpoint", "install")
    assert files(bare) == before


def test_a_re_included_checkpoint_is_not_ignored(bare: Shell) -> None:
    bare.write(".gitignore", ".claude/*\n!.claude/WAL.md\n")
    assert WAL in bare.json("checkpoint", "install")["changed"]


def test_a_link_out_of_the_repository_is_not_written_through(bare: Shell) -> None:
    outside = bare.write("../settings.json", "{}")
    (bare.cwd / ".claude").mkdir()
    (bare.cwd / SETTINGS).symlink_to(outside)
    assert "outside the repository" in bare.refusal("checkpoint", "install")
    assert outside.read_text() == "{}"


def test_outside_a_repository(bare: Shell) -> None:
    assert "git init" in bare.within(bare.cwd.parent).refusal("checkpoint", "status")
