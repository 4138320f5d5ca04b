from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.questions.api import QuestionAnswered, QuestionClosed
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    LAUNCH_STEPS,
    HookHandler,
    LaunchStep,
    RunEnded,
    RunSettled,
)
from dalang.work.goals import check_runner, gate, routes
from dalang.work.tasks.api import FINISH_GATES

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(check_runner.RECONCILER),
    SUBSCRIBERS.add(
        on(RunSettled, gate.on_settled),
        on(RunEnded, gate.on_run_ended),
        on(QuestionAnswered, gate.on_question_over),
        on(QuestionClosed, gate.on_question_over),
    ),
    LAUNCH_STEPS.add(LaunchStep(check_runner.brief)),
    HOOK_HANDLERS.add(HookHandler(gate.follow_hook, check_runner.respond)),
    FINISH_GATES.add(gate.lets_finish),
)
