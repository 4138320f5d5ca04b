from dalang.core.actors import Actor
from dalang.core.app import STARTUP, App
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.messages.api import HOLDS, MessageChanged
from dalang.runs.questions import (
    delivery,
    dialogs,
    hook_calls,
    hosts,
    intake,
    routes,
    service,
    stuck_terminals,
)
from dalang.runs.questions.schemas import Ask
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    OUTSTANDING,
    RUN_TOOLS,
    HookHandler,
    RunEnded,
    RunTool,
)


async def _note_boot(app: App) -> None:
    app.resource(delivery.listening_since)


async def _ask(app: App, actor: Actor, new: Ask, delivery_id: str) -> str:
    return (await intake.ask(app, actor, new, delivery_id)).answer or ""


_ASK = RunTool(
    "ask",
    "Ask the user a question and wait for the answer, which may take hours. Use it for decisions "
    "and facts that only they can supply.",
    Ask,
    _ask,
)

FEATURE = Feature(
    STARTUP.add(_note_boot),
    ROUTERS.add(routes.router),
    RECONCILERS.add(delivery.RECONCILER, dialogs.RECONCILER, stuck_terminals.RECONCILER),
    SUBSCRIBERS.add(
        on(RunEnded, service.follow_run_end), on(MessageChanged, delivery.follow_message)
    ),
    HOOK_HANDLERS.add(
        HookHandler(hosts.close_at_turn_end),
        HookHandler(hook_calls.follow_hook, hook_calls.respond),
    ),
    OUTSTANDING.add(delivery.is_outstanding),
    HOLDS.add(service.hold_messages),
    RUN_TOOLS.add(_ASK),
)
