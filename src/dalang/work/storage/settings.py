"""The `[retention]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class RetentionSettings(Section):
    table: ClassVar[str] = "retention"
    login_only: ClassVar[bool] = True

    worktree_days: int = Field(
        14,
        ge=0,
        le=36500,
        description="Days until a done or cancelled task's idle worktree goes, a snapshot first. "
        "0: never.",
    )
    kept_days: int = Field(
        30,
        ge=0,
        le=36500,
        description="Days that a removed worktree's ignored files and repositories are kept. 0: "
        "for ever.",
    )
    history_days: int = Field(
        90,
        ge=0,
        le=36500,
        description="Days that events, notifications, conversations, transcripts and logs are "
        "kept. 0: for ever.",
    )
