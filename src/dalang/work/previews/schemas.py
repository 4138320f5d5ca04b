from dalang.core.validation import Output
from dalang.work.previews.models import PreviewState


class PreviewOut(Output):
    state: PreviewState
    port: int | None
    problem: str | None
    """Why it failed."""
    log: str
    """The last 64 KiB of its output."""
