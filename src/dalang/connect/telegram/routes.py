from dalang.connect.telegram import replies, service
from dalang.connect.telegram.schemas import (
    KeyedOperatorReply,
    OperatorNotes,
    TelegramChange,
    TelegramOut,
    TelegramTested,
)
from dalang.core.access import ADMIN, RUN
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(prefix="/telegram", tags=["telegram"], access=ADMIN)
run_router = Router(prefix="/run/telegram", tags=["inside a run"], access=RUN)


@router.get("")
async def get_telegram(app: CurrentApp, actor: CurrentActor) -> TelegramOut:
    return await service.show(app, actor)


@router.patch("")
async def change_telegram(
    change: TelegramChange, app: CurrentApp, actor: CurrentActor
) -> TelegramOut:
    return await service.change(app, actor, change)


@router.post("/test")
async def test_telegram(app: CurrentApp, actor: CurrentActor) -> TelegramTested:
    """Checks the bot's token, and sends a line to where questions go."""
    return await service.test(app, actor)


@run_router.post("/reply", status_code=204)
async def reply_in_telegram(said: KeyedOperatorReply, app: CurrentApp, actor: CurrentActor) -> None:
    await app.db.write(replies.reply, actor, said, said.key)


@run_router.post("/remember", status_code=204)
async def remember_for_telegram(notes: OperatorNotes, app: CurrentApp, actor: CurrentActor) -> None:
    await app.db.write(replies.remember, actor, notes)
