"""Two ways to a browser session: a one-time link from the console, or a password."""

from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from dalang.base.accounts import users
from dalang.base.accounts.events import SessionEnded, SessionOpened, TokenRevoked
from dalang.base.accounts.makers import tokens_of
from dalang.base.accounts.models import Role, Token, TokenKind, User
from dalang.base.accounts.schemas import (
    Login,
    PasswordChange,
    SessionOut,
    SignInLink,
    UserChange,
)
from dalang.base.accounts.tokens import holder_of, issue, valid_token
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Forbidden, NotFound, TooManyRequests, Unauthenticated
from dalang.core.tables import find
from dalang.core.throttle import Throttle
from dalang.core.unit_of_work import Page, Paging, UnitOfWork

LINK_LIFETIME = timedelta(minutes=15)
SESSION_LIFETIME = timedelta(days=30)
ATTEMPTS_PER_MINUTE = 10
_LOCAL = "local"


class Browser(NamedTuple):
    address: str
    user_agent: str = ""
    #: It is another user of this machine, or names a proxy, behind which it could be one.
    may_be_a_neighbour: bool = False


class BadLogin(Unauthenticated):
    """The caller always hears the same. Only the audit log gets the cause."""

    code = "bad_login"

    def __init__(self, cause: str) -> None:
        super().__init__("The email or the password is wrong.")
        self.cause = cause


def create_link(uow: UnitOfWork, actor: Actor, origin: str, is_local: bool = True) -> SignInLink:
    """A local link is opened as a browser's argument, which other users of the machine can read."""
    user_id = actor.id if actor.kind == "user" else None
    # It signs its own maker in, so only a token that it was asked for with has other makers.
    makers, name = actor.credential.makers if actor.credential else {}, _LOCAL * is_local
    link, secret = issue(
        uow, TokenKind.LINK, user_id, makers, tokens_of(actor), name=name, lifetime=LINK_LIFETIME
    )
    link.asked_by = actor.credential.token_id if actor.credential else None
    # In the fragment, the secret reaches no proxy's log and no link preview spends it.
    return SignInLink(url=f"{origin}/signin#{secret}", expires_at=link.expires_at or uow.now)


def redeem_link(uow: UnitOfWork, secret: str, browser: Browser) -> str:
    if not (link := valid_token(uow, secret, TokenKind.LINK)):
        raise Unauthenticated(
            "This sign-in link was used already or has expired. Run `dalang open` for a new one.",
            code="link_spent",
        )
    if link.name == _LOCAL and browser.may_be_a_neighbour:
        raise Forbidden(
            "This link works only for the account that runs Dalang, and not through a proxy. Sign "
            "in with a password, or with the code under Settings.",
            code="link_of_another_account",
        )
    uow.session.delete(link)
    return _open_session(uow, link.user_id, browser, link)


async def log_in(app: App, login: Login, browser: Browser, *, admins: bool = True) -> str:
    _count_attempt(app, browser.address)
    user = await app.db.read(users.user_with_email, login.email)
    matches = await users.password_matches(app, user, login.password)
    if user is None:
        raise BadLogin("Nobody has that email.")  # which may be a password, typed in its place
    if not matches:
        raise BadLogin(f"A wrong password for {user.email}.")

    def admit(uow: UnitOfWork) -> str:
        now = uow.session.get(User, user.id)
        if now is None or now.disabled or now.password_hash != user.password_hash:
            raise BadLogin(f"{user.email} is disabled, or has just been changed.")
        if now.role is Role.ADMIN and not admins:
            raise BadLogin(f"{user.email} is an admin, and this is the public origin.")
        return _open_session(uow, user.id, browser)

    return await app.db.write(admit)


async def change_password(app: App, actor: Actor, change: PasswordChange, address: str) -> None:
    """One's own. It asks for the present one, since a browser may have been left open."""
    _count_attempt(app, address)
    user = await app.db.read(lambda uow: uow.session.get(User, actor.id)) if actor.role else None
    if not await users.password_matches(app, user, change.current):
        raise Forbidden("The current password is wrong.", code="bad_password")
    password_hash = await users.hashed(app, change.password)

    def store(uow: UnitOfWork) -> None:
        users.apply_change(
            uow, actor, find(uow.session, User, actor.id), UserChange(), password_hash
        )

    await app.db.write(store)


def log_out(uow: UnitOfWork, actor: Actor, secret: str) -> None:
    if session := valid_token(uow, secret, TokenKind.SESSION):
        _end(uow, actor, session)


def list_sessions(uow: UnitOfWork, actor: Actor, paging: Paging) -> Page[SessionOut]:
    live = sa.select(Token).where(Token.kind == TokenKind.SESSION, Token.expires_at > uow.now)
    return uow.page(live.order_by(Token.created_at.desc()), paging).map(lambda s: _view(actor, s))


def end_session(uow: UnitOfWork, actor: Actor, session_id: str) -> SessionOut:
    try:
        session = find(uow.session, Token, session_id, Token.kind == TokenKind.SESSION)
    except NotFound:
        raise NotFound(f"No session has the id {session_id[:100]!r}.") from None
    _end(uow, actor, session)
    return _view(actor, session)


def end_what_a_token_opened(uow: UnitOfWork, revoked: TokenRevoked) -> None:
    """They have stopped for good, and must not be listed as signed in."""
    for session in uow.session.scalars(sa.select(Token).filter_by(kind=TokenKind.SESSION)).all():
        if revoked.token_id in (session.made_with or {}):
            _end(uow, SYSTEM, session)


def _end(uow: UnitOfWork, actor: Actor, session: Token) -> None:
    uow.session.execute(sa.delete(Token).where(Token.asked_by == session.id))
    uow.session.delete(session)
    uow.record(SessionEnded(session_id=session.id), actor)


def _view(actor: Actor, session: Token) -> SessionOut:
    current = actor.credential is not None and actor.credential.token_id == session.id
    derived = {"browser": session.name, "current": current}
    stored = {name: getattr(session, name) for name in SessionOut.model_fields.keys() - derived}
    return SessionOut.model_validate(stored | derived)


def _open_session(
    uow: UnitOfWork, user_id: str | None, browser: Browser, link: Token | None = None
) -> str:
    makers, made_with = (link.makers, link.made_with) if link else ({}, {})
    session, secret = issue(
        uow,
        TokenKind.SESSION,
        user_id,
        makers,
        made_with,
        name=browser.user_agent,
        lifetime=SESSION_LIFETIME,
    )
    session.address = browser.address
    uow.record(SessionOpened(session_id=session.id, address=browser.address), holder_of(session))
    return secret


def _tries(app: App) -> Throttle:
    return Throttle(app.clock, timedelta(minutes=1))


def _count_attempt(app: App, address: str) -> None:
    if not app.resource(_tries).admits(address, ATTEMPTS_PER_MINUTE):
        raise TooManyRequests("Too many sign-in attempts. Wait a minute and try again.")
