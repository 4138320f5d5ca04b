from dalang.connect.telegram import replies, service
from dalang.connect.telegram.schemas import (
    KeyedOperatorReply,
)
from dalang.core.access import ADMIN, RUN
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(prefix="/telegram", tags=["telegram"], access=ADMIN)
run_router = Router(prefix="/run/telegram", tags=["inside a run"], access=RUN)


router.serve("GET", service.show, name="get_telegram")
router.serve("PATCH", service.change, name="change_telegram")
router.serve(
    "POST /test",
    service.test,
    name="test_telegram",
    description="Checks the bot's token, and sends a line to where questions go.",
)


@run_router.post("/reply", status_code=204)
async def reply_in_telegram(said: KeyedOperatorReply, app: CurrentApp, actor: CurrentActor) -> None:
    await app.db.write(replies.reply, actor, said, said.key)


run_router.serve("POST /remember", replies.remember, name="remember_for_telegram", status_code=204)
