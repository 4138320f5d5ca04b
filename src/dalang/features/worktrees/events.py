from dalang.core.events import Event


class WorktreeEvent(Event):
    worktree_id: str


class WorktreeCreated(WorktreeEvent):
    type = "worktree.created"


class RemovalRequested(WorktreeEvent):
    type = "worktree.removal_requested"


class WorktreeRemoved(WorktreeEvent):
    type = "worktree.removed"


class WorktreeKept(WorktreeEvent):
    type = "worktree.kept"
    reason: str
