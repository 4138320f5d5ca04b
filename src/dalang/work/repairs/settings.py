"""The `[conflict_run]` table."""

from typing import ClassVar

from dalang.runs.runs.api import ModelSection


class ConflictRunSettings(ModelSection):
    table: ClassVar[str] = "conflict_run"
