"""A project's terms, and how much of this month's quotas is used. Months are UTC's."""

from datetime import UTC, timedelta

from dalang.core.unit_of_work import UnitOfWork
from dalang.people.portal.models import Chat, ChatKind, Terms
from dalang.people.portal.schemas import ClientQuota
from dalang.people.portal.settings import PortalSettings


def terms_of(uow: UnitOfWork, project_id: str) -> Terms:
    return uow.session.get(Terms, project_id) or Terms(project_id=project_id, documents=[])


def this_month(uow: UnitOfWork) -> str:
    return f"{uow.now.astimezone(UTC):%Y-%m}"


def quota_of(uow: UnitOfWork, project_id: str, kind: ChatKind) -> ClientQuota:
    terms, usual = terms_of(uow, project_id), uow.settings.of(PortalSettings)
    own, default = {
        ChatKind.BRAINSTORM: (terms.brainstorms, usual.brainstorms),
        ChatKind.ASK: (terms.asks, usual.asks),
    }[kind]
    started = uow.count(
        Chat, Chat.project_id == project_id, Chat.kind == kind, Chat.month == this_month(uow)
    )
    next_month = uow.now.astimezone(UTC).date().replace(day=1) + timedelta(days=31)
    return ClientQuota(
        kind=kind,
        used=started,
        limit=default if own is None else own,
        renews_on=next_month.replace(day=1),
    )


def quotas_of(uow: UnitOfWork, project_id: str) -> list[ClientQuota]:
    return [quota_of(uow, project_id, kind) for kind in ChatKind]
