from dalang.core.access import by_method
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.people.team import cards, escalation, members, timeline, views
from dalang.people.team.schemas import (
    CardDetail,
    CardEscalation,
)

router = Router(tags=["team"], access=by_method(Capability.TEAM_READ, Capability.TEAM_WRITE))


router.serve("GET /board", views.show_board, name="get_board")
router.serve("GET /board/timeline", timeline.show_timeline, name="get_board_timeline")
router.serve("GET /cards", views.list_cards)
router.serve("POST /cards", cards.add_card, status_code=201)
router.serve("GET /cards/{card_id}", views.show_card, name="get_card")
router.serve("PATCH /cards/{card_id}", cards.change_card)
router.serve("DELETE /cards/{card_id}", cards.delete_card)
router.serve("POST /cards/{card_id}/move", cards.move_card)


@router.post("/cards/{card_id}/task")
async def escalate_card(
    card_id: str, app: CurrentApp, actor: CurrentActor, how: CardEscalation | None = None
) -> CardDetail:
    """Makes a task of it. Asking again gives the same task, unless that was deleted."""
    return await app.db.write(escalation.escalate, actor, card_id, how or CardEscalation())


router.serve(
    "DELETE /cards/{card_id}/task",
    escalation.unlink,
    name="unlink_card",
    description="The task stays.",
)
router.serve("GET /members", members.list_members)
router.serve("POST /members", members.add_member, status_code=201)
router.serve("PATCH /members/{email:path}", members.change_member)
router.serve(
    "DELETE /members/{email:path}",
    members.remove_member,
    description="Their cards stay, with no assignee.",
)
