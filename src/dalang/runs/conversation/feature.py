from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.conversation import intake, routes, sources
from dalang.runs.messages.api import MessageChanged
from dalang.runs.questions.api import QuestionEvent
from dalang.runs.runs.api import HOOK_HANDLERS, HookHandler, RunEnded, RunLaunched, ToolRefused

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(sources.RECONCILER),
    HOOK_HANDLERS.add(HookHandler(intake.follow_hook)),
    SUBSCRIBERS.add(
        on(QuestionEvent, intake.follow_question),
        on(MessageChanged, intake.follow_message),
        on(RunLaunched, intake.follow_launch),
        on(RunEnded, intake.follow_end),
        on(ToolRefused, intake.follow_refusal),
    ),
)
