from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Contribution
from dalang.core.reconcile import RECONCILERS
from dalang.fleet.machines.events import LinkChanged, PeerChanged, TasksArrived, TermsChanged
from dalang.fleet.machines.work import (
    catching_up,
    fences,
    holders,
    leases,
    offer_sender,
    offers,
    start_holds,
    takeovers,
)
from dalang.runs.runs.api import LaunchRequested
from dalang.work.landing.api import LANDING_CHECKS, PUSH_FENCES, LandingChanged
from dalang.work.scheduler.api import RESERVATIONS, START_HOLDS, StartHold
from dalang.work.tasks.api import (
    OBSTACLES,
    ApprovalChanged,
    FinishRequested,
    FlowChanged,
    StageChanged,
    TaskChanged,
    TaskCreated,
    TaskDeleted,
    TaskRestored,
)

_EDITS = (TaskCreated, TaskChanged, FlowChanged, ApprovalChanged, TaskDeleted, TaskRestored)

CONTRIBUTIONS: tuple[Contribution, ...] = (
    RECONCILERS.add(
        offer_sender.RECONCILER, leases.RECONCILER, takeovers.RECONCILER, catching_up.RECONCILER
    ),
    OBSTACLES.add(holders.obstacles),
    SUBSCRIBERS.add(
        *(on(kind, offers.on_task_event) for kind in _EDITS),
        on(TermsChanged, offers.review_all),
        on(TasksArrived, offers.review_arrived),
        on(ApprovalChanged, takeovers.forget_refusal),
        *(on(kind, holders.guard_progress) for kind in (StageChanged, FinishRequested)),
        on(LaunchRequested, leases.on_launch_requested),
        on(LandingChanged, fences.send_to_origin),
        *(on(kind, leases.on_news) for kind in leases.NEWS),
        *(on(kind, leases.review_all) for kind in (LinkChanged, TermsChanged)),
        *(on(kind, start_holds.look_again) for kind in (LinkChanged, TermsChanged, PeerChanged)),
    ),
    START_HOLDS.add(
        StartHold(
            backlog=start_holds.hold_backlog,
            tasks=start_holds.hold_tasks,
            confirm=start_holds.claim_first,
        )
    ),
    RESERVATIONS.add(takeovers.reserve),
    PUSH_FENCES.add(fences.fence),
    LANDING_CHECKS.add(fences.check_fencing_ref),
)
