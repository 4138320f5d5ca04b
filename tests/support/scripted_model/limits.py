"""A subscription's usage limit, as each provider reports it."""

import math
import time
from dataclasses import dataclass, field

from tests.support.scripted_model.conversation import Json


@dataclass
class UsageLimit:
    """Put it in a step: `{"limit": UsageLimit(5)}`. It resets `seconds` after it is first met."""

    seconds: float
    resets_at: int | None = None
    #: When each request was refused.
    refusals: list[float] = field(default_factory=list)

    def refuses(self) -> bool:
        now = time.time()
        self.resets_at = self.resets_at or math.ceil(now + self.seconds)
        if now < self.resets_at:
            self.refusals.append(now)
        return now < self.resets_at

    def refusal(self, path: str) -> tuple[dict[str, object], Json]:
        """The headers and the body of the 429."""
        if path == "/v1/responses":
            window = {"used-percent": 100, "window-minutes": 300, "reset-at": self.resets_at}
            error = {"type": "usage_limit_reached", "resets_at": self.resets_at}
            return {f"x-codex-primary-{k}": v for k, v in window.items()}, {"error": error}
        unified = {
            "status": "rejected",
            "reset": self.resets_at,
            "representative-claim": "five_hour",
            "5h-utilization": 1,
            "5h-reset": self.resets_at,
        }
        body = {"type": "error", "error": {"type": "rate_limit_error", "message": "Limit reached"}}
        return {f"anthropic-ratelimit-unified-{k}": v for k, v in unified.items()}, body
