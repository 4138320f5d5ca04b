from dalang.features.previews.models import PreviewState
from dalang.features.worktrees.events import WorktreeEvent


class PreviewChanged(WorktreeEvent):
    type = "preview.changed"
    state: PreviewState
