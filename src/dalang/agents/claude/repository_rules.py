"""The repository's own `permissions.allow`, which Claude Code ignores until its trust is saved.

The user gave their trust by adding the project. The rules come from their checkout, and not from
the worktree, where an agent could write its own.
"""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field, ValidationError

from dalang.system.plain_files import read_plain

_FILES = (".claude/settings.json", ".claude/settings.local.json")
# One slash starts at the project's root, but in our settings it would start at that file's folder.
_FROM_THE_ROOT = re.compile(r"^(Read|Edit|Write)\(/(?!/)")


class _Settings(BaseModel):
    allow: list[str] = Field([], validation_alias=AliasPath("permissions", "allow"))


def allowed(repo: Path, cwd: Path) -> list[str]:
    rules = []
    for name in _FILES:
        with suppress(ValidationError):
            rules += _Settings.model_validate_json(read_plain(repo / name, follow=True)).allow
    return [_FROM_THE_ROOT.sub(lambda found: f"{found[1]}(/{cwd}/", rule) for rule in rules]
