"""What other features may use of this one."""

from dalang.work.storage import cleanup
from dalang.work.storage.inventory import has_pane, holdings, orphans
