from dalang.base.accounts.api import UserChanged, UserRemoved
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.questions.api import QuestionAnswered, QuestionOpened
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    LAUNCH_STEPS,
    RUN_TOOLS,
    TOOL_GUARDS,
    HookHandler,
    LaunchRequested,
    LaunchStep,
    RunEnded,
    RunSettled,
    RunStatusChanged,
)
from dalang.work.tasks import (
    approval,
    completion,
    dependencies,
    instructions,
    phase_reports,
    plan_first,
    plan_guard,
    plan_watch,
    readings,
    routes,
    starts,
)
from dalang.work.tasks.points import OBSTACLES

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(completion.RECONCILER, plan_watch.RECONCILER),
    SUBSCRIBERS.add(
        on(LaunchRequested, starts.refuse_revival),
        on(UserChanged, approval.end_with_approver),
        on(UserRemoved, approval.end_with_approver),
        on(RunSettled, completion.on_settled),
        on(RunStatusChanged, completion.on_work_resumed),
        on(RunEnded, completion.on_run_ended),
        on(QuestionOpened, plan_first.on_opened),
        on(QuestionAnswered, plan_first.on_answered),
    ),
    LAUNCH_STEPS.add(
        LaunchStep(instructions.brief, gate=approval.gate),
        LaunchStep(plan_first.begin_in_plan_mode, gate=plan_first.gate),
        LaunchStep(readings.provide),
    ),
    HOOK_HANDLERS.add(HookHandler(plan_first.follow_hook)),
    TOOL_GUARDS.add(plan_guard.make_guard),
    OBSTACLES.add(dependencies.obstacles),
    RUN_TOOLS.add(*phase_reports.TOOLS),
)
