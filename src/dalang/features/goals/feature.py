from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.goals import checking, gate, routes
from dalang.features.goals.settings import JudgeSettings
from dalang.features.questions.events import QuestionAnswered, QuestionClosed
from dalang.features.runs.events import RunEnded, RunSettled
from dalang.features.runs.points import (
    HOOK_HANDLERS,
    HOOK_RESPONDERS,
    LAUNCH_AMENDMENTS,
    PROMPT_CLAUSES,
)
from dalang.features.tasks.points import FINISH_GATES

FEATURE = Feature(
    SETTINGS.add(JudgeSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(checking.RECONCILER),
    SUBSCRIBERS.add(
        on(RunSettled, gate.on_settled),
        on(RunEnded, gate.on_run_ended),
        on(QuestionAnswered, gate.on_question_over),
        on(QuestionClosed, gate.on_question_over),
    ),
    PROMPT_CLAUSES.add(checking.clauses),
    LAUNCH_AMENDMENTS.add(checking.hold_turn_end),
    HOOK_HANDLERS.add(gate.follow_hook),
    HOOK_RESPONDERS.add(checking.respond),
    FINISH_GATES.add(gate.lets_finish),
)
