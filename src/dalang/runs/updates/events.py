from dalang.core.events import Event


class UpdateRequested(Event):
    type = "update.requested"
    latest: str


class UpdateFinished(Event):
    """The server is back, with the new version or the old."""

    type = "update.finished"
    ok: bool
    version: str
