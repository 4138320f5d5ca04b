from dalang.connect.pulls.models import PullState
from dalang.core.events import Event


class PullChanged(Event):
    type = "pull.changed"
    pull_id: str
    state: PullState


class NotesSent(Event):
    type = "pull.notes_sent"
    pull_id: str
    notes: int
