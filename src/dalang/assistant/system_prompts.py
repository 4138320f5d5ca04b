"""What the agent is told."""

from functools import cache
from pathlib import Path

from dalang.assistant.jobseeker.api import is_on
from dalang.assistant.settings import AssistantSettings
from dalang.core.unit_of_work import UnitOfWork

_TEXTS = Path(__file__).parent / "texts"
_JOBSEEKER_TEXTS = Path(__file__).parent / "jobseeker" / "texts"


@cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip()


def services(uow: UnitOfWork) -> list[str]:
    return ["jobseeker"] if is_on(uow.settings) else []


def scope_prompt(uow: UnitOfWork) -> str:
    shipped = (_JOBSEEKER_TEXTS if services(uow) else _TEXTS) / "scope.md"
    return uow.settings.of(AssistantSettings).scope_prompt.strip() or _read(shipped)


def daily_prompt(uow: UnitOfWork) -> str:
    """Blank when there is nothing to do each day."""
    shipped = _read(_JOBSEEKER_TEXTS / "daily.md") if services(uow) else ""
    return uow.settings.of(AssistantSettings).daily_prompt.strip() or shipped


def system_prompt(uow: UnitOfWork) -> str:
    """The language and the marker hold under any scope."""
    language = uow.settings.of(AssistantSettings).language
    return f"{scope_prompt(uow)}\n\n{_read(_TEXTS / 'manner.md').replace('$language', language)}"
