"""What other features may use of this one."""

from dalang.connect.github.client import Client, Json
from dalang.connect.github.errors import GitHubAway, GitHubRefused
from dalang.connect.github.events import LoginChanged
from dalang.connect.github.login import connect
from dalang.connect.github.repository import Repository, repository_of
