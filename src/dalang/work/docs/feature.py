from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.runs.runs.points import PROMPT_CLAUSES
from dalang.work.docs import briefing, routes

FEATURE = Feature(ROUTERS.add(routes.router), PROMPT_CLAUSES.add(briefing.clauses))
