from dalang.core.errors import DalangError


class GitHubError(DalangError):
    status = 409


class GitHubAway(GitHubError):
    """The same call may work later: after an outage, a rate limit or a new login."""

    code = "github_away"


class GitHubRefused(GitHubError):
    code = "github_refused"

    def __init__(self, message: str, http_status: int) -> None:
        super().__init__(message)
        self.http_status = http_status
