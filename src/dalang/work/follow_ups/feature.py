from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.runs.messages.api import FollowedUp
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.work.follow_ups import service

FEATURE = Feature(
    SUBSCRIBERS.add(on(FollowedUp, service.reopen_task)),
    LAUNCH_STEPS.add(LaunchStep(service.brief, gate=service.move_to_tip)),
)
