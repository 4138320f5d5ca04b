from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.questions.api import QuestionAnswered, QuestionClosed
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    LAUNCH_STEPS,
    OUTSTANDING,
    HookHandler,
    LaunchStep,
    RunEnded,
    RunSettled,
)
from dalang.work.scheduler.api import RESERVATIONS, START_HOLDS, StartHold
from dalang.work.stalls import answers, background, reminders, retries, turns
from dalang.work.tasks.api import FINISH_GATES, PhaseReported, StageChanged

FEATURE = Feature(
    RECONCILERS.add(background.RECONCILER, reminders.RECONCILER, retries.RECONCILER),
    SUBSCRIBERS.add(
        on(RunSettled, reminders.on_settled),
        on(RunEnded, turns.on_run_ended),
        on(PhaseReported, turns.on_phase_reported),
        on(StageChanged, turns.on_stage_changed),
        on(QuestionAnswered, answers.on_question_over),
        on(QuestionClosed, answers.on_question_over),
    ),
    HOOK_HANDLERS.add(HookHandler(turns.follow_hook)),
    LAUNCH_STEPS.add(LaunchStep(background.clear_mark), LaunchStep(retries.take_over)),
    OUTSTANDING.add(turns.is_outstanding),
    FINISH_GATES.add(reminders.lets_finish),
    START_HOLDS.add(StartHold(agents=retries.held_agents)),
    RESERVATIONS.add(retries.reserved_places),
)
