from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.runs.questions.events import QuestionAnswered, QuestionClosed
from dalang.runs.runs.events import RunEnded, RunSettled
from dalang.runs.runs.points import (
    HOOK_HANDLERS,
    HOOK_RESPONDERS,
    LAUNCH_AMENDMENTS,
    PROMPT_CLAUSES,
)
from dalang.work.goals import checking, gate, routes
from dalang.work.goals.settings import JudgeSettings
from dalang.work.tasks.points import FINISH_GATES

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
