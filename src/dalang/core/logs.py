"""Structured logs: one JSON object per line in the home, rotated by size.

structlog is imported with the first line: it loads Rich, and a healthy start logs nothing.
"""

import logging
from functools import cache
from logging.handlers import RotatingFileHandler
from typing import TYPE_CHECKING

from dalang.core.home import Home

if TYPE_CHECKING:
    from structlog.stdlib import ProcessorFormatter

_FILE_BYTES, _OLD_FILES = 10 * 1024 * 1024, 3

#: `log.warning("what_happened", extra={"run_id": ...})`
log = logging.getLogger("dalang")


@cache
def _formatter() -> "ProcessorFormatter":
    from structlog import processors, stdlib

    return stdlib.ProcessorFormatter(
        processors=[
            stdlib.add_log_level,
            processors.TimeStamper(fmt="iso"),
            stdlib.ExtraAdder(),
            stdlib.ProcessorFormatter.remove_processors_meta,
            # Plain tracebacks: the richer kind prints local variables, secrets among them.
            processors.format_exc_info,
            processors.JSONRenderer(),
        ],
    )


class _JsonLines(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        return _formatter().format(record)


def configure_logs(home: Home, level: str) -> None:
    handler = _JsonLines(
        home.logs / "server.jsonl", maxBytes=_FILE_BYTES, backupCount=_OLD_FILES, encoding="utf-8"
    )
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.raiseExceptions = False  # a full disk loses log lines, nothing else
    for chatty in ("alembic", "watchfiles", "httpx2", "httpcore2", "uvicorn.error"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
