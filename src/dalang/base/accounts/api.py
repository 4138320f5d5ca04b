"""What other features may use of this one."""

from dalang.base.accounts.events import AccessChanged, TokenRevoked, UserChanged, UserRemoved
from dalang.base.accounts.expiry import may_end_access, until_lapsed
from dalang.base.accounts.makers import makers_of, record_maker, why_stopped
from dalang.base.accounts.models import Made, Role, TokenKind, User
from dalang.base.accounts.schemas import Email, MadeOut, Password
from dalang.base.accounts.tokens import authenticate, holder_now, valid_token
from dalang.base.accounts.users import (
    add_login,
    add_outside_user,
    get_user,
    hashed,
    user_with_email,
)
from dalang.base.accounts.witness import note_refusal
