from dalang.code.docs import briefing, routes
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.runs.runs.points import PROMPT_CLAUSES

FEATURE = Feature(ROUTERS.add(routes.router), PROMPT_CLAUSES.add(briefing.clauses))
