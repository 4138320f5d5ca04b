from dalang.core.events import Event


class RadarChanged(Event):
    type = "radar.changed"


class ConflictFound(Event):
    """Recorded for each task in it."""

    type = "radar.conflict_found"
    #: None: it conflicts with its target.
    other_id: str | None
    against: str
    files: list[str]
