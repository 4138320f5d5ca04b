"""What other features may use of this one."""

from dalang.runs.messages.events import FollowedUp, MessageChanged
from dalang.runs.messages.exchanges import QUIET
from dalang.runs.messages.follow_ups import latest_follow_up, send_or_follow_up
from dalang.runs.messages.models import UNFINISHED, Message, MessageState
from dalang.runs.messages.points import HOLDS
from dalang.runs.messages.schemas import LONGEST_MESSAGE, MessageOut, NewMessage
from dalang.runs.messages.service import (
    IS_UNFINISHED,
    enqueue,
    fail_unfinished,
    is_outstanding,
    send_message,
    unfinished,
    was_ours,
    withdraw,
)
from dalang.runs.messages.settings import MessageSettings
