"""Structured logs: one JSON object per line in the home, rotated by size."""

import logging
from logging.handlers import RotatingFileHandler

import structlog

from dalang.core.home import Home

_FILE_BYTES, _OLD_FILES = 10 * 1024 * 1024, 3


def configure_logs(home: Home, level: str) -> None:
    stamped: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[*stamped, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    handler = RotatingFileHandler(
        home.logs / "server.jsonl", maxBytes=_FILE_BYTES, backupCount=_OLD_FILES, encoding="utf-8"
    )
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamped,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                # Plain tracebacks: the richer kind prints local variables, secrets among them.
                structlog.processors.format_exc_info,
                structlog.processors.JSONRenderer(),
            ],
        )
    )
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.raiseExceptions = False  # a full disk loses log lines, nothing else
    for chatty in ("alembic", "watchfiles", "mcp", "uvicorn.error"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
