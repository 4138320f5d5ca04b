"""What a turn's result says: its usage, and why it failed."""

import re

from acp import RequestError, schema
from pydantic import ValidationError

from dalang.agents.acp.bridge.agent import AUTH_REQUIRED, in_words
from dalang.agents.hooks import Json
from dalang.agents.records import Tokens
from dalang.agents.signals import Failure, TurnEnded, failure_of_status

_LIMIT = re.compile(r"quota|usage limit|limit (?:reached|exceeded)|out of credits", re.IGNORECASE)
_STATUS = re.compile(r"\b[45]\d\d\b")
_STOPS = {
    "max_tokens": "The reply reached the model's limit of tokens.",
    "max_turn_requests": "The turn reached the agent's limit of requests.",
    "refusal": "The model refused to go on.",
}


def tokens_of(result: Json) -> Tokens | None:
    """None where the agent does not say, which is not the same as none."""
    try:
        usage = schema.Usage.model_validate(result.get("usage"))
    except ValidationError:
        return None
    counts = (usage.input_tokens, usage.cached_read_tokens, usage.cached_write_tokens)
    fresh, read, written = (count or 0 for count in counts)
    tokens = Tokens(fresh, read, written, (usage.output_tokens or 0) + (usage.thought_tokens or 0))
    return None if tokens == Tokens() else tokens


def early_stop(result: Json) -> str | None:
    return _STOPS.get(str(result.get("stopReason")))


def failed_turn(error: RequestError) -> TurnEnded:
    said = in_words(error)
    if error.code == AUTH_REQUIRED:
        return TurnEnded(said, "authentication", Failure.LOGIN)
    if _LIMIT.search(said):
        return TurnEnded(said, "usage_limit", Failure.LIMIT)
    status = _STATUS.search(f"{error.code} {said}")
    return TurnEnded(said, "error", failure_of_status(int(status[0]) if status else None))
