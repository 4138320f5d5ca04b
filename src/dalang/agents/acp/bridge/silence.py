"""A turn in which the agent has long sent nothing, as a question in the inbox."""

import asyncio

from dalang.agents.acp.bridge.agent import PATIENCE
from dalang.agents.acp.bridge.tools import Tools
from dalang.agents.hooks import Answer
from dalang.agents.signals import Asked, Choice, QuestionPart, ToolFinished, fingerprint

_WAIT = Choice("Keep waiting", "For as long again")
_RETRY = Choice("Interrupt", "And tell it to go on")
_GO_ON = "Your turn was interrupted, because it had hung. Go on with the work."


async def until_given_up(name: str, tools: Tools) -> str:
    """Returns what the agent is to be told in place of this turn."""
    while True:
        tools.heard.clear()
        try:
            await asyncio.wait_for(tools.heard.wait(), PATIENCE.silence)
        except TimeoutError:
            if not tools.awaits_a_person and (words := await _ask(name, tools)):
                return words


async def _ask(name: str, tools: Tools) -> str | None:
    text = f"{name} has sent nothing for {PATIENCE.silence / 60:.3g} minutes. It may have hung."
    mark = fingerprint(text, str(asyncio.get_running_loop().time()))
    question = Asked((QuestionPart(text, choices=(_WAIT, _RETRY)),), mark)
    asking = asyncio.create_task(tools.server.ask(question))
    heard = asyncio.create_task(tools.heard.wait())
    try:
        done, _ = await asyncio.wait([asking, heard], return_when=asyncio.FIRST_COMPLETED)
    finally:
        asking.cancel()
        heard.cancel()
    if asking not in done or not isinstance(answer := asking.result(), Answer):
        tools.server.tell(ToolFinished("Wait", text, mark))  # which closes the question
        return None
    return {_WAIT.label: None, _RETRY.label: _GO_ON}.get(answer.texts[0], answer.texts[0])
