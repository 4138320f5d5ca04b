"""A run's turns: one for each prompt, from the launch, the inbox or the terminal."""

import asyncio
import secrets
import signal
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from acp import RequestError

from dalang.agents.acp.bridge import images, results, silence
from dalang.agents.acp.bridge.agent import PATIENCE, AgentFailed, LiveAgent, started
from dalang.agents.acp.bridge.server import Server
from dalang.agents.acp.bridge.terminal import DIM, HINT, PANE, show
from dalang.agents.acp.bridge.tools import Tools
from dalang.agents.acp.bridge.transcript import Transcript, show_earlier, unanswered
from dalang.agents.acp.wire import INTERRUPT, Plan, resumable_mark
from dalang.agents.hooks import ContinueTurn
from dalang.agents.records import Reply, Tokens
from dalang.agents.signals import (
    ConversationStarted,
    PromptSubmitted,
    TurnEnded,
    TurnInterrupted,
    fingerprint,
)


class _Prompt(NamedTuple):
    text: str
    by_cli: bool = False


class Run:
    _agent: LiveAgent
    _server: Server
    _transcript: Transcript

    def __init__(self, plan: Plan) -> None:
        self._plan, self._tools = plan, Tools(plan)
        self._counter = results.Counter(plan.quirks)
        self._prompts = asyncio.Queue[_Prompt]()
        self._interrupted = asyncio.Event()
        self._instructions = "" if plan.resume else plan.instructions

    async def until_it_ends(self) -> None:
        plan = self._plan
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self._interrupted.set)
        first = [plan.prompt_file.read_bytes().decode()] if plan.prompt_file else []
        if plan.resume:
            show_earlier(earlier := self._file_of(plan.resume))
            if message := unanswered(earlier):
                first.append(f"My last message may not have reached you. It was:\n\n{message}")
        show(f"{plan.name}. {HINT}\n", DIM)
        if first:
            self._prompts.put_nowait(_Prompt("\n\n".join(first)))
        await asyncio.gather(PANE.read(self._take_line, self._interrupted.set), self._converse())

    async def _converse(self) -> None:
        async with started(self._plan, self._tools, self._plan.enter) as self._agent:
            await self._open()
            await asyncio.gather(self._take_turns(), self._read_inbox(), self._watch_agent())

    async def _open(self) -> None:
        plan = self._plan
        await self._agent.open(plan.mcp_command, plan.resume)
        session = self._agent.session_id
        self._transcript = self._tools.transcript = Transcript(self._file_of(session))
        self._server = self._tools.server = Server(plan, session, self._transcript.path)
        await self._server.tell(ConversationStarted())

    def _file_of(self, session_id: str) -> Path:
        return self._plan.transcripts / f"{fingerprint(session_id)}.jsonl"

    async def _watch_agent(self) -> None:
        failure = await self._agent.failure()
        self._transcript.end_words()
        raise failure

    async def _read_inbox(self) -> None:
        async for file in self._server.inbox():
            if file.name.endswith(f"-{INTERRUPT}"):
                self._interrupted.set()
            else:
                self._prompts.put_nowait(_Prompt(file.read_bytes().decode()))

    def _take_line(self, text: str) -> None:
        awaited = [answer for answer in self._tools.awaited if not answer.done()]
        if awaited and text.lower() in ("y", "yes"):
            awaited[0].set_result(True)
        elif awaited and text.lower() in ("n", "no"):
            self._interrupted.set()
        elif text:
            self._prompts.put_nowait(_Prompt(text))

    async def _take_turns(self) -> None:
        while True:
            prompt: _Prompt | None = await self._prompts.get()
            while prompt:
                follow_up = await self._take_turn(prompt)
                prompt = _Prompt(follow_up, by_cli=True) if follow_up else None

    async def _take_turn(self, prompt: _Prompt) -> str | None:
        """Returns what the agent must be told at once."""
        self._interrupted.clear()
        if prompt.by_cli:
            self._transcript.notice(prompt.text)
        else:
            self._transcript.prompt(prompt.text)
        await self._server.tell(PromptSubmitted(prompt.text, prompt.by_cli))
        self._tools.in_turn = True
        ended = await self._work_on(prompt.text)
        self._tools.in_turn = False
        self._tools.end_turn()
        reasons, self._tools.reasons = self._tools.reasons, []
        if ended is None:
            self._transcript.notice("The turn was interrupted.")
            await self._server.tell(TurnInterrupted())
            return None
        if ended.error:
            self._transcript.notice(ended.last_message)
        elif reasons:
            return "\n".join(reasons)
        reply = await (self._server.ask if self._plan.holds_turn_end else self._server.tell)(ended)
        return reply.instruction if isinstance(reply, ContinueTurn) else None

    async def _work_on(self, text: str) -> TurnEnded | None:
        """None if it was interrupted."""
        instructions, self._instructions = self._instructions, ""
        if self._agent.resuming_method:
            resumable_mark(self._transcript.path).write_bytes(self._plan.name.encode())
        attached = images.named_in(text, self._plan.attachments)
        turn = asyncio.create_task(self._agent.prompt(instructions, text, images=attached))
        interrupted = asyncio.create_task(self._interrupted.wait())
        given_up = asyncio.create_task(silence.until_given_up(self._plan.name, self._tools))
        await asyncio.wait([turn, interrupted, given_up], return_when=asyncio.FIRST_COMPLETED)
        if given_up.done():
            self._prompts.put_nowait(_Prompt(given_up.result(), by_cli=True))
        interrupted.cancel()
        given_up.cancel()
        if was_interrupted := not turn.done():
            await self._cancel(turn)
        self._transcript.end_words()
        try:
            result = turn.result()
        except RequestError as error:
            return None if was_interrupted else results.failed_turn(error)
        failure = results.error_in(self._tools.last_piece, self._plan.quirks)
        if (tokens := self._counter.tokens_of(result)) or not (failure or was_interrupted):
            self._note_usage(tokens)
        if why := results.early_stop(result):
            self._transcript.notice(why)
        if was_interrupted:
            return None
        return results.failed_turn(failure) if failure else TurnEnded(self._transcript.last_words)

    def _note_usage(self, tokens: Tokens | None) -> None:
        """Without tokens it names no model, whose price would make the turn look free."""
        model = (tokens and (self._plan.model or self._agent.choices.model)) or self._plan.name
        reply = Reply(secrets.token_hex(12), datetime.now(UTC), model, tokens or Tokens())
        self._transcript.usage(reply)

    async def _cancel(self, turn: asyncio.Task[object]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE.cancel):
                await self._agent.cancel()
                for answer in self._tools.awaited:
                    if not answer.done():
                        answer.set_result(None)
                await asyncio.wait([turn])
        if not turn.done():
            said = f"{self._plan.name} did not end its turn within {PATIENCE.cancel:g} s."
            self._transcript.notice(said)
            raise AgentFailed(said, is_crash=True)
