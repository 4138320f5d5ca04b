"""What other features may use of this one."""

from dalang.base.markdown.downloads import Download, as_download
from dalang.base.markdown.names import is_markdown
