"""What other features may use of this one."""

from dalang.work.scheduler.backlog import IN_BACKLOG, on_autopilot
from dalang.work.scheduler.caps import ROOM_MAY_OPEN, Load, has_place, no_room, project_is_held
from dalang.work.scheduler.events import AutopilotChanged
from dalang.work.scheduler.governor import AUTOPILOT, give_second_chance, record_refusal
from dalang.work.scheduler.models import AutomaticRun, Autopilot, Refusal
from dalang.work.scheduler.points import (
    RESERVATIONS,
    START_HOLDS,
    HoldLifted,
    Place,
    StartHold,
    agent_holds,
    project_hold,
    task_holds,
)
from dalang.work.scheduler.settings import AutopilotSettings
