"""Specialists who own a part of a system, remember it, and work together by mail."""

from dalang.core.areas import Area, Use

AREA = Area(
    __name__,
    features=("",),
    settings={"crew": ".settings"},
    is_optional=True,
    tables=(
        *("specialists", "crew_projects", "crew_assignments", "crew_claims", "crew_issues"),
        *("crew_mail", "crew_ownership", "crew_approvals"),
    ),
    paths=("/api/crew", "/api/crews"),
    uses=[Use("runs", "kind", ["specialist"])],
)
