"""How a turn of Claude Code began or ended, where its hooks say more than Codex's."""

import re

from dalang.agents.signals import Failure, PromptSubmitted, Signal, TurnEnded, failure_of_status
from dalang.agents.terminal.hooks import HookCall

_FAILURES = {
    "rate_limit": Failure.LIMIT,
    "authentication_failed": Failure.LOGIN,
    "oauth_org_not_allowed": Failure.LOGIN,
    "cloud_credential_error": Failure.LOGIN,
    "billing_error": Failure.LASTING,
    "invalid_request": Failure.LASTING,
    "model_not_found": Failure.LASTING,
}
_STATUS = re.compile(r"API Error: (\d{3})\b")
#: A 429 that is the service's load, and not the user's plan.
_THROTTLED = re.compile(r"not your usage limit|Request rejected \(429\)")
#: The kinds of `background_tasks` that have no process of their own.
_INNER_WORK = ("subagent", "workflow")


def turn_signal(call: HookCall) -> Signal | None:
    said = call.last_assistant_message or ""
    match call.hook_event_name:
        case "UserPromptSubmit" if call.prompt.startswith("<task-notification>"):
            return PromptSubmitted(call.prompt, by_cli=True)
        case "Stop" if isinstance(call.background_tasks, list):
            tasks = (task for task in call.background_tasks if isinstance(task, dict))
            at_work = (str(task.get("id")) for task in tasks if task.get("type") in _INNER_WORK)
            return TurnEnded(said, subagents=tuple(at_work))
        case "StopFailure":
            error = str(call.error or "unknown")
            return TurnEnded(said, error, _failure(error, said))
    return None


def _failure(error: str, said: str) -> Failure:
    if _THROTTLED.search(said):
        return Failure.PASSING
    status = _STATUS.search(said)
    return _FAILURES.get(error) or failure_of_status(int(status[1]) if status else None)
