"""The one error base. A message names the cause and, where there is one, the remedy."""

from typing import ClassVar


class DalangError(Exception):
    """A failure that is shown to the caller as `{"error": {"code", "message"}}`."""

    status: ClassVar[int] = 500
    code: str = "internal_error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        if code:
            self.code = code


class InvalidInput(DalangError):
    status = 422
    code = "invalid_input"


class Unauthenticated(DalangError):
    status = 401
    code = "unauthenticated"


class Forbidden(DalangError):
    status = 403
    code = "forbidden"


class NotFound(DalangError):
    status = 404
    code = "not_found"


class Conflict(DalangError):
    status = 409
    code = "conflict"


class TooLarge(DalangError):
    status = 413
    code = "too_large"


class TooManyRequests(DalangError):
    status = 429
    code = "too_many_requests"


class Unavailable(DalangError):
    """Worth trying again later, unchanged."""

    status = 503
    code = "unavailable"
