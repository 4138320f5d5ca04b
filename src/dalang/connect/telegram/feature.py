from dalang.connect.telegram import (
    confirming,
    inbox,
    operating,
    progress,
    receiving,
    replies,
    routes,
    sending,
)
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import REQUEST_GATES
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.questions.events import QuestionAnswered, QuestionClosed, QuestionOpened
from dalang.runs.runs.events import LaunchRequested, RunEnded, RunSettled
from dalang.runs.runs.points import LAUNCH_STEPS, RUN_TOOLS, LaunchStep

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.run_router),
    REQUEST_GATES.add(confirming.gate),
    RECONCILERS.add(receiving.RECONCILER, sending.RECONCILER, progress.RECONCILER),
    SUBSCRIBERS.add(
        on(QuestionOpened, inbox.forward),
        *(on(kind, inbox.show_outcome) for kind in (QuestionAnswered, QuestionClosed)),
        on(LaunchRequested, operating.apply_settings),
        *(on(kind, operating.tell_of_silence) for kind in (RunSettled, RunEnded)),
    ),
    LAUNCH_STEPS.add(LaunchStep(operating.brief)),
    RUN_TOOLS.add(*replies.TOOLS),
)
