"""Whether Claude Code has put a prompt in line, which its transcript alone shows.

A prompt that comes during a turn is queued only when all its hooks have ended, the user's slow
ones too. If the turn ends meanwhile, the next prompt goes ahead of it.
"""

from datetime import datetime
from pathlib import Path

from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from dalang.agents.terminal.receipts import acknowledges
from dalang.system.plain_files import read_end

_TAIL = 4 * 1024 * 1024


class _Line(BaseModel):
    type: str
    timestamp: AwareDatetime
    text: object = Field(
        None, validation_alias=AliasChoices("content", AliasPath("message", "content"))
    )


def is_pending(transcript: Path, typed: str, entered_at: datetime) -> bool:
    """False when unsure, as after `/clear`, when the transcript does not go back that far."""
    for raw in reversed(read_end(transcript, _TAIL).splitlines()):
        try:
            line = _Line.model_validate_json(raw)
        except ValidationError:
            continue
        is_prompt = line.type in ("user", "queue-operation") and isinstance(line.text, str)
        if is_prompt and acknowledges(str(line.text), typed, follows_a_prompt=True):
            return False
        if line.timestamp < entered_at:
            return True
    return False
