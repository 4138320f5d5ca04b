from dalang.runs.worktrees.api import WorktreeEvent
from dalang.work.previews.models import PreviewState


class PreviewChanged(WorktreeEvent):
    type = "preview.changed"
    state: PreviewState
