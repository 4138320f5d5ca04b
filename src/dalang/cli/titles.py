"""A task's title, from the text that was typed for it."""

import textwrap

from dalang.core.errors import InvalidInput

_TITLE_WIDTH = 100


def title_and_body(text: str) -> tuple[str, str | None]:
    if not (text := text.strip()):
        raise InvalidInput('Say what the agent should do, as in: dalang do "Fix the login test"')
    line = " ".join(text.splitlines()[0][: 10 * _TITLE_WIDTH].split())
    title = line if len(line) <= _TITLE_WIDTH else textwrap.wrap(line, _TITLE_WIDTH - 1)[0] + "…"
    return title, None if title == text else text
