from pydantic import Field

from dalang.core.events import Event


class HostRefused(Event):
    type = "sandbox.host_refused"
    host: str
    by: str = Field(description="What asked for it: an agent's name, or a command such as `setup`.")
