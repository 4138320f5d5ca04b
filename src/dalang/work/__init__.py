"""Tasks, from the backlog to a tested landing."""

from dalang.core.areas import Area

AREA = Area(
    __name__,
    features=(
        *("inspection", "tasks", "landing", "snapshots", "checkpoints", "scheduler", "stalls"),
        *("goals", "radar", "repairs", "usage", "subagents", "inbox", "storage", "review"),
        *("follow_ups", "stacks", "previews", "hands_on", "images", "docs", "audit_log"),
    ),
    settings={
        "inspection": ".inspection.settings",
        "tasks": ".tasks.settings",
        "landing": ".landing.settings",
        "snapshots": ".snapshots.settings",
        "checkpoints": ".checkpoints.settings",
        "autopilot": ".scheduler.settings",
        "stalls": ".stalls.settings",
        "judge": ".goals.settings",
        "radar": ".radar.settings",
        "conflict_run": ".repairs.settings",
        "usage": ".usage.settings",
        "retention": ".storage.settings",
    },
)
