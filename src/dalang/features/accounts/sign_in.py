"""Two ways to a browser session: a one-time link from the console, or a password."""

from collections import deque
from datetime import datetime, timedelta

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import TooManyRequests, Unauthenticated
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.accounts.models import Role, TokenKind
from dalang.features.accounts.schemas import Login, SignInLink
from dalang.features.accounts.tokens import issue, valid_token
from dalang.features.accounts.users import password_matches, user_with_email

LINK_LIFETIME = timedelta(minutes=15)
SESSION_LIFETIME = timedelta(days=30)
ATTEMPTS_PER_MINUTE = 10


def create_link(uow: UnitOfWork, actor: Actor, origin: str) -> SignInLink:
    actor.require_admin()
    user_id = actor.id if actor.kind == "user" else None
    _, secret = issue(uow, TokenKind.LINK, user_id, lifetime=LINK_LIFETIME)
    # In the fragment, the secret reaches no proxy's log and no link preview spends it.
    return SignInLink(url=f"{origin}/signin#{secret}", expires_at=uow.now + LINK_LIFETIME)


def redeem_link(uow: UnitOfWork, secret: str) -> str:
    if not (link := valid_token(uow, secret, TokenKind.LINK)):
        raise Unauthenticated(
            "This sign-in link was used already or has expired. Run `dalang open` for a new one.",
            code="link_spent",
        )
    uow.session.delete(link)
    return _open_session(uow, link.user_id)


async def log_in(app: App, login: Login, address: str, *, admins: bool = True) -> str:
    app.resource(_Throttle).admit(address)
    user = await app.db.read(user_with_email, login.email)
    if user and user.role is Role.ADMIN and not admins:
        user = None
    if not await password_matches(app, user, login.password) or user is None:
        raise Unauthenticated("The email or the password is wrong.", code="bad_login")
    return await app.db.write(_open_session, user.id)


def log_out(uow: UnitOfWork, secret: str) -> None:
    if session := valid_token(uow, secret, TokenKind.SESSION):
        uow.session.delete(session)


def _open_session(uow: UnitOfWork, user_id: str | None) -> str:
    return issue(uow, TokenKind.SESSION, user_id, lifetime=SESSION_LIFETIME)[1]


class _Throttle:
    def __init__(self, app: App) -> None:
        self._clock = app.clock
        self._attempts: deque[tuple[datetime, str]] = deque()

    def admit(self, address: str) -> None:
        now = self._clock()
        while self._attempts and self._attempts[0][0] < now - timedelta(minutes=1):
            self._attempts.popleft()
        if sum(earlier == address for _, earlier in self._attempts) >= ATTEMPTS_PER_MINUTE:
            raise TooManyRequests("Too many sign-in attempts. Wait a minute and try again.")
        self._attempts.append((now, address))
