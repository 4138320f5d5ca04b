"""Sending this machine's offers to the hub."""

import asyncio

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import link
from dalang.fleet.machines.events import LinkChanged, OffersChanged
from dalang.fleet.machines.models import Offer, membership
from dalang.fleet.machines.subjects import OFFER, STORE
from dalang.fleet.machines.work.offers import Said

_BATCH = 200


def _unsent(uow: UnitOfWork) -> list[Offer]:
    member = membership(uow)
    query = sa.select(Offer).where(Offer.unsent).limit(_BATCH)
    return list(uow.session.scalars(query)) if member and member.connected else []


async def _send(app: App, _key: str) -> None:
    def mark_sent(uow: UnitOfWork, offers: list[Offer]) -> None:
        for sent in offers:
            same = {name: getattr(sent, name) for name in ("task_id", "machine", "digest", "lands")}
            uow.session.execute(sa.update(Offer).filter_by(**same).values(unsent=False))

    while offers := await app.db.read(_unsent):
        live = link.connection(app)
        await asyncio.gather(
            *(
                live.put(
                    STORE,
                    f"{OFFER}.{offer.machine}.{offer.task_id}",
                    Said.model_validate(offer).model_dump_json().encode(),
                )
                for offer in offers
            )
        )
        await app.db.write(mark_sent, offers)


RECONCILER = Reconciler(
    "offers",
    lambda uow: ["all"] if _unsent(uow) else [],
    _send,
    [wake_on(kind, lambda event: "all") for kind in (OffersChanged, LinkChanged)],
)
