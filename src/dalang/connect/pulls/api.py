"""What other features may use of this one."""

from dalang.connect.pulls.news import web_link
