from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.work.docs import instructions, routes

FEATURE = Feature(ROUTERS.add(routes.router), LAUNCH_STEPS.add(LaunchStep(instructions.brief)))
