"""What other features may use of this one."""

from dalang.work.hands_on.tryouts import refuse_while_tried
