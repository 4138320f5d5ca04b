"""What other features may use of this one."""

from dalang.base.prompts.templates import Prompts, load_prompts, shipped
from dalang.base.prompts.untrusted import fenced, storable, visible, without_fenced
