from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.landing import afterwards, candidate, queue, routes, service
from dalang.features.landing.settings import LandingSettings
from dalang.features.projects.events import ProjectChanged, ProjectRemoved
from dalang.features.tasks.events import FinishFailed, StageChanged, TaskDeleted, TaskFinished
from dalang.features.worktrees.points import BEFORE_REMOVAL

FEATURE = Feature(
    SETTINGS.add(LandingSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(queue.RECONCILER, candidate.ABANDONED),
    BEFORE_REMOVAL.add(afterwards.tell_of_later_work),
    SUBSCRIBERS.add(
        on(TaskFinished, service.on_finished),
        on(FinishFailed, service.on_finish_failed),
        on(StageChanged, service.on_stage_changed),
        on(TaskDeleted, service.on_deleted),
        on(ProjectChanged, service.on_project_changed),
        on(ProjectRemoved, service.refuse_removal_in_use),
    ),
)
