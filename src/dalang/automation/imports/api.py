"""What other features may use of this one."""

from dalang.automation.imports.rows import Parsed, Row, plain
from dalang.automation.imports.schemas import ImportedRow
from dalang.automation.imports.service import import_tasks
