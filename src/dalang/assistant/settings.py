from collections.abc import Mapping
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from dalang.core.settings import Section
from dalang.core.time_zones import checked_zone

_URL = r"^(https?://[^\s?#]+)?$"
_TIME = r"^([01]\d|2[0-3]):[0-5]\d$"


class AssistantSettings(Section):
    table: ClassVar[str] = "assistant"
    login_only: ClassVar[bool] = True
    variables: ClassVar[Mapping[str, str]] = {
        "hermes_url": "HERMES_API_URL",
        "hermes_key": "HERMES_API_KEY",
        "internal_token": "HERMES_INTERNAL_TOKEN",
        "centrifugo_url": "CENTRIFUGO_URL",
        "centrifugo_key": "CENTRIFUGO_API_KEY",
        "realtime_secret": "CENTRIFUGO_TOKEN_SECRET",
        "channel_prefix": "REALTIME_CHANNEL_PREFIX",
        "vnc_secret": "VNC_JWT_SECRET",
        "upload_dir": "UPLOAD_DIR",
        "scope_prompt": "SCOPE_SYSTEM_PROMPT",
    }

    scope_prompt: str = Field(
        "", max_length=20_000, description="What the assistant is for. Blank is the shipped text."
    )
    language: str = Field(
        "Indonesian",
        min_length=1,
        max_length=50,
        description="The language that the assistant answers in.",
    )
    daily_prompt: str = Field(
        "",
        max_length=20_000,
        description="What the daily run is told. Blank is the job seeker's text, or no run if "
        "that is off.",
    )
    timezone: Annotated[str, AfterValidator(checked_zone)] = Field(
        "Asia/Jakarta", description="The zone of the daily run and of a quota's day."
    )
    window_start: str = Field(
        "08:00", pattern=_TIME, description="The earliest time of a daily run."
    )
    window_end: str = Field("16:00", pattern=_TIME, description="The latest time of a daily run.")
    turn_timeout: float = Field(
        600, gt=0, le=86_400, description="Seconds after which a turn is ended."
    )
    messages_per_minute: int = Field(
        20, ge=1, description="How many messages one user may send in a minute."
    )
    wrap_data: bool = Field(
        False, description="Put each successful reply of the gateway under `data`."
    )
    hermes_url: str = Field(
        "",
        pattern=_URL,
        repr=False,
        description="Hermes's address, for users who have none of their own.",
    )
    hermes_key: str = Field(
        "", repr=False, description="Hermes's API key, for users who have none of their own."
    )
    internal_token: str = Field(
        "", repr=False, description="An `X-Internal-Token` that works for every user."
    )
    vnc_secret: str = Field(
        "", repr=False, description="The VNC secret of users who have none of their own."
    )
    upload_dir: str = Field(
        "", description="Where uploads are kept. Blank is `uploads` in the home."
    )
    jwt_secret: str = Field(
        "",
        repr=False,
        description="Accept a host application's JWTs that are signed with this secret.",
    )
    jwks_url: str = Field(
        "",
        pattern=r"^(https?://\S+)?$",
        description="Accept a host application's JWTs that are signed with a key from this "
        "address.",
    )
    jwt_issuer: str = Field("", description="The `iss` that those JWTs must have, if any.")
    jwt_audience: str = Field(
        "", description="The `aud` that those JWTs must have. Blank refuses those that name one."
    )
    centrifugo_url: str = Field(
        "",
        pattern=_URL,
        repr=False,
        description="Publish through this Centrifugo. Blank uses the embedded endpoint.",
    )
    centrifugo_key: str = Field("", repr=False, description="Centrifugo's API key.")
    centrifugo_client_url: str = Field(
        "",
        pattern=r"^(wss?://\S+)?$",
        description="Centrifugo's WebSocket as browsers reach it, if not at `centrifugo_url`.",
    )
    realtime_secret: str = Field(
        "", repr=False, description="Signs realtime tokens. The embedded endpoint makes its own."
    )
    channel_prefix: str = Field(
        "user", pattern=r"^[\w.-]{1,50}$", description="The namespace of users' channels."
    )

    @model_validator(mode="after")
    def _window_runs_forward(self) -> Self:
        if self.window_start >= self.window_end:
            raise ValueError("window_start must be earlier than window_end")
        return self
