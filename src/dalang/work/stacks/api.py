"""What other features may use of this one."""

from dalang.work.stacks.moves import CannotMove, move, replace_branch
from dalang.work.stacks.service import record_move
