"""What the agent is told."""

from functools import cache
from pathlib import Path

from dalang.assistant.points import SERVICES, Service
from dalang.assistant.settings import AssistantSettings
from dalang.core.unit_of_work import UnitOfWork

_TEXTS = Path(__file__).parent / "texts"


@cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip()


def services(uow: UnitOfWork) -> list[Service]:
    return [service for service in uow.plugins.get(SERVICES) if service.is_on(uow.settings)]


def scope_prompt(uow: UnitOfWork) -> str:
    shipped = next((service.scope_prompt for service in services(uow)), _TEXTS / "scope.md")
    return uow.settings.of(AssistantSettings).scope_prompt.strip() or _read(shipped)


def daily_prompt(uow: UnitOfWork) -> str:
    """Blank when there is nothing to do each day."""
    shipped = next((_read(service.daily_prompt) for service in services(uow)), "")
    return uow.settings.of(AssistantSettings).daily_prompt.strip() or shipped


def system_prompt(uow: UnitOfWork) -> str:
    """The language and the marker hold under any scope."""
    language = uow.settings.of(AssistantSettings).language
    return f"{scope_prompt(uow)}\n\n{_read(_TEXTS / 'manner.md').replace('$language', language)}"
