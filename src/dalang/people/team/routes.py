from typing import Annotated

from fastapi import Query, Response

from dalang.core.access import by_method
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, listed
from dalang.core.routing import Router
from dalang.people.team import cards, escalating, members, timeline, views
from dalang.people.team.schemas import (
    BoardColumn,
    BoardFilter,
    CardChange,
    CardDetail,
    CardEscalation,
    CardFilter,
    CardMove,
    CardOut,
    MemberChange,
    MemberOut,
    NewCard,
    NewMember,
    TeamTimeline,
    TimelineFilter,
)

router = Router(tags=["team"], access=by_method(Capability.TEAM_READ, Capability.TEAM_WRITE))


@router.get("/board")
async def get_board(
    wanted: Annotated[BoardFilter, Query()], app: CurrentApp, actor: CurrentActor
) -> list[BoardColumn]:
    return await app.db.read(views.show_board, actor, wanted)


@router.get("/board/timeline")
async def get_board_timeline(
    wanted: Annotated[TimelineFilter, Query()], app: CurrentApp, actor: CurrentActor
) -> TeamTimeline:
    return await app.db.read(timeline.show_timeline, actor, wanted)


@router.get("/cards")
async def list_cards(
    wanted: Annotated[CardFilter, Query()], app: CurrentApp, actor: CurrentActor, response: Response
) -> list[CardOut]:
    return listed(response, await app.db.read(views.list_cards, actor, wanted))


@router.post("/cards", status_code=201)
async def add_card(new: NewCard, app: CurrentApp, actor: CurrentActor) -> CardDetail:
    return await app.db.write(cards.add_card, actor, new)


@router.get("/cards/{card_id}")
async def get_card(card_id: str, app: CurrentApp, actor: CurrentActor) -> CardDetail:
    return await app.db.read(views.show_card, actor, card_id)


@router.patch("/cards/{card_id}")
async def change_card(
    card_id: str, change: CardChange, app: CurrentApp, actor: CurrentActor
) -> CardDetail:
    return await app.db.write(cards.change_card, actor, card_id, change)


@router.delete("/cards/{card_id}")
async def delete_card(card_id: str, app: CurrentApp, actor: CurrentActor) -> CardDetail:
    return await app.db.write(cards.delete_card, actor, card_id)


@router.post("/cards/{card_id}/move")
async def move_card(
    card_id: str, move: CardMove, app: CurrentApp, actor: CurrentActor
) -> CardDetail:
    return await app.db.write(cards.move_card, actor, card_id, move)


@router.post("/cards/{card_id}/task")
async def escalate_card(
    card_id: str, app: CurrentApp, actor: CurrentActor, how: CardEscalation | None = None
) -> CardDetail:
    """Makes a task of it. Asking again gives the same task, unless that was deleted."""
    return await app.db.write(escalating.escalate, actor, card_id, how or CardEscalation())


@router.delete("/cards/{card_id}/task")
async def unlink_card(card_id: str, app: CurrentApp, actor: CurrentActor) -> CardDetail:
    """The task stays."""
    return await app.db.write(escalating.unlink, actor, card_id)


@router.get("/members")
async def list_members(app: CurrentApp, actor: CurrentActor) -> list[MemberOut]:
    return await app.db.read(members.list_members, actor)


@router.post("/members", status_code=201)
async def add_member(new: NewMember, app: CurrentApp, actor: CurrentActor) -> MemberOut:
    return await app.db.write(members.add_member, actor, new)


@router.patch("/members/{email:path}")
async def change_member(
    email: str, change: MemberChange, app: CurrentApp, actor: CurrentActor
) -> MemberOut:
    return await app.db.write(members.change_member, actor, email, change)


@router.delete("/members/{email:path}")
async def remove_member(email: str, app: CurrentApp, actor: CurrentActor) -> MemberOut:
    """Their cards stay, with no assignee."""
    return await app.db.write(members.remove_member, actor, email)
