"""Put the hook, the slash commands and the pointer into a repository, and take them out."""

import contextlib
from enum import StrEnum
from pathlib import Path

from dalang.core.errors import Conflict
from dalang.core.home import write_private
from dalang.system.blocking import Repo
from dalang.work.checkpoints import hook_settings, wal
from dalang.work.checkpoints.commits import require_not_ignored
from dalang.work.checkpoints.hook_settings import SCRIPT_PATH, SETTINGS_PATH
from dalang.work.checkpoints.procedures import FILES, SIGNATURE

_OWN_FILES = {
    SCRIPT_PATH: "flush.sh",
    ".claude/commands/dalang-pause.md": "pause.md",
    ".claude/commands/dalang-resume.md": "resume.md",
    ".claude/rules/dalang-checkpoints.md": "rules.md",
}
_POINTER = (
    b"Unfinished work is recorded in `.claude/WAL.md`: check it before any bulk reading.",
    b'Any request to resume, even a plain "carry on", goes through `/dalang-resume`.',
)
_LINE_ENDINGS = (b"# Dalang's checkpoint hook breaks with CRLF.", b"*.sh text eol=lf")

#: What each file should hold. Empty means that it should not exist.
Plan = dict[str, bytes]


class HookState(StrEnum):
    ABSENT = "absent"
    STAGED = "staged"  # installed, but the CLI has not been seen to fire it
    ACTIVE = "active"


def install(repo: Repo, *, flat: bool = False) -> list[str]:
    """Returns the paths that changed. Everything is checked before anything is written."""
    require_not_ignored(repo, wal.WAL_PATH)
    plan: Plan = {}
    for path, source in _OWN_FILES.items():
        if (found := _read(repo, path)) and SIGNATURE.encode() not in found:
            raise Conflict(f"{path} exists and is not Dalang's. Rename it, then install again.")
        plan[path] = (FILES / source).read_bytes()
    plan[wal.WAL_PATH] = _read(repo, wal.WAL_PATH) or wal.TEMPLATE.encode()
    plan[SETTINGS_PATH] = hook_settings.with_hook(_read(repo, SETTINGS_PATH), flat=flat)
    plan["CLAUDE.md"] = _with_lines(_read(repo, "CLAUDE.md"), _POINTER)
    if not repo.git("check-attr", "eol", "--", SCRIPT_PATH).endswith(": lf"):
        plan[".gitattributes"] = _with_lines(_read(repo, ".gitattributes"), _LINE_ENDINGS)
    changed = _apply(repo, plan)
    if SETTINGS_PATH in changed:
        _proof(repo).unlink(missing_ok=True)
    return changed


def uninstall(repo: Repo) -> list[str]:
    """Returns the paths that changed. A checkpoint with content, and all traces, are kept."""
    plan: Plan = {path: b"" for path in _OWN_FILES if SIGNATURE.encode() in _read(repo, path)}
    if _read(repo, wal.WAL_PATH).split() == wal.TEMPLATE.encode().split():
        plan[wal.WAL_PATH] = b""
    plan[SETTINGS_PATH] = hook_settings.without_hook(_read(repo, SETTINGS_PATH))
    plan["CLAUDE.md"] = _without_lines(_read(repo, "CLAUDE.md"), _POINTER)
    plan[".gitattributes"] = _without_lines(_read(repo, ".gitattributes"), _LINE_ENDINGS)
    changed = _apply(repo, plan)
    _proof(repo).unlink(missing_ok=True)
    for folder in (*(Path(path).parent for path in _OWN_FILES), Path(".claude")):
        with contextlib.suppress(OSError):  # only an empty one goes
            (repo.root / folder).rmdir()
    return changed


def hook_state(repo: Repo) -> HookState:
    settings = hook_settings.load(_read(repo, SETTINGS_PATH))
    if not (hook_settings.has_hook(settings) and _read(repo, SCRIPT_PATH)):
        return HookState.ABSENT
    return HookState.ACTIVE if _proof(repo).exists() else HookState.STAGED


def _proof(repo: Repo) -> Path:
    """The note that the script leaves when the CLI itself made it commit."""
    return repo.root / repo.git("rev-parse", "--git-common-dir") / "dalang-wal-hook"


def _read(repo: Repo, path: str) -> bytes:
    target = (repo.root / path).resolve()
    if not target.is_relative_to(repo.root):
        raise Conflict(f"{path} links outside the repository, to {target}. Replace the link first.")
    return target.read_bytes() if target.exists() else b""


def _apply(repo: Repo, plan: Plan) -> list[str]:
    changed = [path for path, content in plan.items() if content != _read(repo, path)]
    for path in changed:
        target = (repo.root / path).resolve()  # CLAUDE.md is often a link to AGENTS.md
        if plan[path]:
            target.parent.mkdir(parents=True, exist_ok=True)
            mode = target.stat().st_mode & 0o777 if target.exists() else 0o666
            write_private(target, plan[path], mode=mode)
        else:
            target.unlink()
    return changed


def _block(content: bytes, lines: tuple[bytes, ...]) -> tuple[bytes, bytes]:
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    return newline, newline.join(lines) + newline


def _with_lines(content: bytes, lines: tuple[bytes, ...]) -> bytes:
    newline, block = _block(content, lines)
    if block.rstrip() in content:
        return content
    return content + newline + block if content else block


def _without_lines(content: bytes, lines: tuple[bytes, ...]) -> bytes:
    newline, block = _block(content, lines)
    if content.endswith(newline + block):  # as it was added, so the file gets its old bytes back
        return content.removesuffix(newline + block)
    return content.replace(block, b"")
