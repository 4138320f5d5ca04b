from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.features.docs import briefing, routes
from dalang.features.runs.points import PROMPT_CLAUSES

FEATURE = Feature(ROUTERS.add(routes.router), PROMPT_CLAUSES.add(briefing.clauses))
