from pydantic import Field

from dalang.core.validation import Output
from dalang.work.previews.models import PreviewState


class PreviewOut(Output):
    state: PreviewState
    port: int | None
    problem: str | None = Field(description="Why it failed.")
    log: str = Field(description="The last 64 KiB of its output.")
