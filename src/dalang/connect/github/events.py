from dalang.core.events import Event


class LoginChanged(Event):
    type = "github.login_changed"
