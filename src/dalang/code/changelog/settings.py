"""The `[changelog]` table."""

from typing import ClassVar

from dalang.runs.runs.choices import ModelSection


class ChangelogSettings(ModelSection):
    table: ClassVar[str] = "changelog"
