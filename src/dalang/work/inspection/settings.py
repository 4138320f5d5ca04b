"""The `[inspection]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class InspectionSettings(Section):
    table: ClassVar[str] = "inspection"

    largest_file_mib: float = Field(
        50, gt=0, le=1_000_000, description="A larger file is held back, unless Git LFS tracks it."
    )
    hook_timeout: float = Field(
        600,
        gt=0,
        le=86_400,
        description="Seconds that the repository's pre-commit or commit-msg hook may take on a "
        "commit of Dalang's.",
    )

    @property
    def largest_file(self) -> int:
        return int(self.largest_file_mib * 2**20)
