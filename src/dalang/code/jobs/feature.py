from dalang.code.jobs import audits, breakdowns, routes
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.runs.runs.points import PROMPT_CLAUSES, RUN_TOOLS

FEATURE = Feature(
    ROUTERS.add(routes.router),
    PROMPT_CLAUSES.add(audits.quote_report),
    RUN_TOOLS.add(breakdowns.TOOL),
)
