"""What other features may use of this one."""

from dalang.work.docs import of_tasks, shelf
from dalang.work.docs.of_tasks import cited_by
from dalang.work.docs.service import files_of
