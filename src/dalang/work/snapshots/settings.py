"""The `[snapshots]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class SnapshotSettings(Section):
    table: ClassVar[str] = "snapshots"

    largest_file_mib: float = Field(
        50,
        gt=0,
        le=4096,
        description="A changed file over this size is named in the snapshot, not stored in it.",
    )
    budget_mib: float = Field(
        128,
        gt=0,
        le=1_048_576,
        description="What one task's snapshots may add to the repository. Files beyond it are "
        "kept outside git.",
    )
