"""The `[changelog]` table."""

from typing import ClassVar

from dalang.runs.runs.api import ModelSection


class ChangelogSettings(ModelSection):
    table: ClassVar[str] = "changelog"
