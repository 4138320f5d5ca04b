"""What other features may use of this one."""

from dalang.work.checkpoints.keeping_out import without_checkpoints
from dalang.work.checkpoints.models import Pause
from dalang.work.checkpoints.pauses import request_pause
from dalang.work.checkpoints.points import PAUSE_REQUESTS
