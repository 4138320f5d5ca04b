"""The little that we read of Claude Code's own files. We never write to them."""

from collections.abc import Mapping
from pathlib import Path

import psutil
from pydantic import BaseModel, Field, ValidationError

from dalang.system.plain_files import read_plain

KEY_VARIABLE = "ANTHROPIC_API_KEY"
_OWNER = b'"type":"session-owner"'


class _KeyResponses(BaseModel):
    approved: list[str] = []
    rejected: list[str] = []


class _Account(BaseModel):
    account: str = Field(alias="accountUuid")
    organization: str | None = Field(None, alias="organizationUuid")


class _SignedIn(BaseModel):
    account: _Account = Field(alias="oauthAccount")


class UserState(BaseModel):
    """Which of Claude Code's first-start dialogs the user has been through."""

    onboarded: bool = Field(False, alias="hasCompletedOnboarding")
    keys: _KeyResponses = Field(_KeyResponses(), alias="customApiKeyResponses")

    @classmethod
    def load(cls, env: Mapping[str, str]) -> "UserState":
        try:
            return cls.model_validate_json(state_file(env).read_bytes())
        except (OSError, ValidationError):
            return cls.model_validate({})

    # Claude Code remembers a key by its last 20 characters.

    def rejected(self, key: str) -> bool:
        return key[-20:] in self.keys.rejected

    def would_ask_about(self, key: str) -> bool:
        return key[-20:] not in self.keys.approved + self.keys.rejected


class _Session(BaseModel):
    pid: int
    conversation_id: str = Field(alias="sessionId")
    status: str = ""


def state_file(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or _home(env)) / ".claude.json"


def own_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or _home(env) / ".claude")


def is_own(env: Mapping[str, str], transcript: Path) -> bool:
    """False for a conversation of another account, which the CLI may refuse to go on with."""
    lines = reversed(read_plain(transcript, follow=True).splitlines())
    record = next((line for line in lines if _OWNER in line[:40]), b"")
    try:
        owner = _Account.model_validate_json(record)
        signed_in = _SignedIn.model_validate_json(state_file(env).read_bytes())
    except (OSError, ValidationError):
        return True
    return owner == signed_in.account


def conversation_status(sessions: Path, conversation_id: str, is_sandboxed: bool) -> str | None:
    """`busy`, `idle` or `waiting`, if exactly one live process has this conversation open."""
    statuses = []
    for file in sessions.glob("*.json"):
        try:
            session = _Session.model_validate_json(read_plain(file))
        except ValidationError:
            continue  # removed, or half written, as we read it
        # A killed process leaves its file behind. In a sandbox the next has the same pid and file.
        is_live = is_sandboxed or psutil.pid_exists(session.pid)
        if session.conversation_id == conversation_id and is_live:
            statuses.append(session.status)
    return statuses[0] if len(statuses) == 1 else None


def _home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())
