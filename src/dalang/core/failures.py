"""Background work that fails has no caller to tell, so it is told through this point."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dalang.core.errors import DalangError
from dalang.core.logs import log
from dalang.core.plugins import Point

if TYPE_CHECKING:
    from dalang.core.app import App
    from dalang.core.unit_of_work import UnitOfWork

_LONGEST_CAUSE = 500


@dataclass(frozen=True)
class StepFailure:
    step: str
    key: str  # the reconciler's key, which is often the id of a run, a task or a worktree
    cause: str
    is_retried: bool = True
    #: The step has since succeeded.
    is_over: bool = False


STEP_FAILURES: Point[Callable[["UnitOfWork", StepFailure], None]] = Point("step failures")


def cause_of(error: Exception) -> str:
    """For a person. The words of an unforeseen error stay in the log: they could hold anything."""
    if isinstance(error, DalangError):
        cause = error.message
    elif isinstance(error, OSError) and error.strerror:
        cause = f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    else:
        cause = f"Dalang met an unexpected {type(error).__name__}. The server's log has the rest."
    return cause[:_LONGEST_CAUSE].encode(errors="replace").decode()


def log_failure(what: str, error: Exception, **about: str) -> None:
    is_bug = not isinstance(error, DalangError)
    log.warning(what, extra={**about, "error": str(error)}, exc_info=error if is_bug else None)


async def report(app: "App", failure: StepFailure) -> bool:
    """Never raises. False if it could not be stored, as on a full disk."""
    try:
        for tell in app.plugins.get(STEP_FAILURES):
            await app.db.write(tell, failure)
    except Exception as error:
        log_failure("failure_not_reported", error, step=failure.step)
        return False
    return True
