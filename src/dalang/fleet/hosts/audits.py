"""Snapshots of the checklist."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.fleet.hosts import checklist, remote, service
from dalang.fleet.hosts.events import HostAudited
from dalang.fleet.hosts.models import HostAudit
from dalang.fleet.hosts.schemas import HostAuditOut
from dalang.system import ssh

KEPT = 400


async def audit_now(app: App, actor: Actor, typed: str) -> HostAuditOut:
    host = await app.db.read(service.get_host, typed)
    async with app.lock("host audit", host.id):
        async with ssh.connect(remote.target(app.home, host)) as connection:
            facts = await remote.facts(connection, "facts")
        return await app.db.write(store, actor, host.id, facts)


def store(uow: UnitOfWork, actor: Actor, host_id: str, facts: remote.Facts) -> HostAuditOut:
    host, items = service.get_host(uow, host_id), checklist.judge(facts)
    last = uow.session.scalar(service.audits_of(host).limit(1))
    passed = {item["id"] for item in last.items if item["state"] == "pass"} if last else set()
    audit = HostAudit(host_id=host.id, time=uow.now, items=[item.model_dump() for item in items])
    host.audited_at = uow.add(audit).time
    oldest = service.audits_of(host).with_only_columns(HostAudit.id).offset(KEPT)
    uow.session.execute(sa.delete(HostAudit).where(HostAudit.id.in_(oldest)))
    failed = [item for item in items if item.state == "fail"]
    uow.record(HostAudited(host_id=host.id, failed=[item.id for item in failed]), actor)
    if lapsed := [item.title for item in failed if item.id in passed]:
        title = f"The host {host.name} fails checks that it passed"
        notify(uow, f"host-audit:{audit.id}", Level.WARNING, title, "; ".join(lapsed))
    return HostAuditOut.model_validate(audit)


def list_audits(uow: UnitOfWork, host: str, paging: Paging) -> Page[HostAuditOut]:
    audits = service.audits_of(service.get_host(uow, host))
    return uow.page(audits, paging).map(HostAuditOut.model_validate)
