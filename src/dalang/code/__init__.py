"""Reading and managing a repository: files, branches, docs, jobs and changelogs."""

from dalang.core.areas import Area, Use

AREA = Area(
    __name__,
    features=("ide", "changelog", "jobs"),
    settings={"changelog": ".changelog.settings"},
    is_optional=True,
    needs=("automation",),
    tables=("git_operations", "changelog_entries", "audit_decisions"),
    paths=(
        *("/api/git-operations", "/api/changelog", "/api/jobs", "/api/prds"),
        *("/api/tasks/*/breakdown", "/api/tasks/*/escalation", "/api/projects/*/branches"),
        *("/api/projects/*/changes", "/api/projects/*/commit", "/api/projects/*/compare"),
        *("/api/projects/*/fetch", "/api/projects/*/file", "/api/projects/*/folder"),
        *("/api/projects/*/git-operations", "/api/projects/*/graph", "/api/projects/*/refs"),
        *("/api/projects/*/worktrees", "/api/projects/*/changelog", "/api/projects/*/prds"),
    ),
    uses=[Use("tasks", "flow", ["prd", "breakdown"], ["task.created", "task.flow_changed"])],
)
