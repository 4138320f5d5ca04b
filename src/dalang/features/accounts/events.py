from dalang.core.events import Event


class UserAdded(Event):
    type = "user.added"
    user_id: str


class TokenAdded(Event):
    type = "token.added"
    token_id: str


class TokenRevoked(Event):
    type = "token.revoked"
    token_id: str
