"""What other features may use of this one."""

from dalang.runs.terminal.schemas import History, ViewerOptions
from dalang.runs.terminal.service import open_folders
