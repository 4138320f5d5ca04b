"""What other features may use of this one."""

from dalang.code.changelog.models import Entry
from dalang.code.changelog.user_titles import for_users
