"""Subscriptions, one for each browser login."""

import asyncio

import sqlalchemy as sa

from dalang.base.accounts.api import TokenKind, valid_token
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.push import sender
from dalang.runs.push.delivery import why_refused
from dalang.runs.push.events import SubscriptionChanged
from dalang.runs.push.models import Subscription
from dalang.runs.push.schemas import NewSubscription, PushStatus


async def push_status(app: App, cookie: str) -> PushStatus:
    def find(uow: UnitOfWork) -> Subscription | None:
        login_id = _login_id(uow, cookie)
        return uow.session.scalar(sa.select(Subscription).filter_by(login_id=login_id))

    own = await app.db.read(find)
    return PushStatus(
        subscribed=own is not None,
        problem=why_refused(own.refusal) if own and own.refusal else None,
        public_key=await asyncio.to_thread(sender.public_key, app.home),
    )


async def subscribe(app: App, actor: Actor, cookie: str, new: NewSubscription) -> None:
    """It is told of what happens from now on."""
    await asyncio.to_thread(sender.check_browser_key, new.p256dh)

    def store(uow: UnitOfWork) -> None:
        login_id = _login_id(uow, cookie)
        replaced = (Subscription.login_id == login_id) | (Subscription.endpoint == new.endpoint)
        uow.session.execute(sa.delete(Subscription).where(replaced))
        uow.add(Subscription(login_id=login_id, cursor=app.events.last_id, **new.model_dump()))
        uow.record(SubscriptionChanged(), actor)

    await app.db.write(store)


def unsubscribe(uow: UnitOfWork, actor: Actor, cookie: str) -> None:
    own = Subscription.login_id == _login_id(uow, cookie)
    uow.session.execute(sa.delete(Subscription).where(own))
    uow.record(SubscriptionChanged(), actor)


def _login_id(uow: UnitOfWork, cookie: str) -> str:
    if not (login := valid_token(uow, cookie, TokenKind.SESSION)):
        raise Conflict("Push belongs to a browser's login. Sign in with `dalang open`.")
    return login.id
