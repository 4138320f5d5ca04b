"""What decides or starts work unasked: the lead, the radar, cron and best of N."""

from dalang.core.areas import Area, Use

AREA = Area(
    __name__,
    features=("lead", "attempts", "cron", "summary", "imports"),
    settings={"lead": ".lead.settings", "summary": ".summary.settings"},
    is_optional=True,
    tables=(
        *("lead_projects", "lead_decisions", "lead_chains", "attempts", "cron_jobs"),
        "cron_firings",
    ),
    paths=(
        *("/api/lead", "/api/projects/*/lead", "/api/run/lead", "/api/tasks/*/attempts"),
        *("/api/cron", "/api/summary", "/api/projects/*/import"),
    ),
    # For the morning summary.
    uses=[Use("autopilots", events=["project.autopilot_changed"])],
)
