from dalang.connect.telegram import (
    confirmations,
    delivery,
    inbox,
    operators,
    poller,
    progress,
    replies,
    routes,
)
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import REQUEST_GATES
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.questions.api import QuestionAnswered, QuestionClosed, QuestionOpened
from dalang.runs.runs.api import (
    LAUNCH_STEPS,
    RUN_TOOLS,
    LaunchRequested,
    LaunchStep,
    RunEnded,
    RunSettled,
)

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.run_router),
    REQUEST_GATES.add(confirmations.gate),
    RECONCILERS.add(poller.RECONCILER, delivery.RECONCILER, progress.RECONCILER),
    SUBSCRIBERS.add(
        on(QuestionOpened, inbox.forward),
        *(on(kind, inbox.show_outcome) for kind in (QuestionAnswered, QuestionClosed)),
        on(LaunchRequested, operators.apply_settings),
        *(on(kind, operators.tell_of_silence) for kind in (RunSettled, RunEnded)),
    ),
    LAUNCH_STEPS.add(LaunchStep(operators.brief)),
    RUN_TOOLS.add(*replies.TOOLS),
)
