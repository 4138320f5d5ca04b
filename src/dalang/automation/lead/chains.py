"""Chains: decisions that belong together, from the first step until they close."""

from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from dalang.automation.lead.events import ChainChanged
from dalang.automation.lead.models import OPEN_CHAIN, Chain, ChainState, Decision
from dalang.automation.lead.schemas import ChainOut
from dalang.automation.lead.settings import LeadSettings
from dalang.automation.lead.switches import require_on_duty
from dalang.base.projects.api import get_project
from dalang.core.actors import Actor
from dalang.core.errors import Conflict
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork

MOST_STEPS = 6
MOST_OPEN = 100
IS_OPEN = Chain.state.in_(OPEN_CHAIN)


def begin(uow: UnitOfWork, project_id: str, by: Actor) -> Chain:
    state = ChainState.WAITING
    return uow.add(Chain(project_id=project_id, opened_by=str(by), state=state, created_at=uow.now))


def set_state(uow: UnitOfWork, chain: Chain, state: ChainState, reason: str | None = None) -> None:
    chain.state, chain.reason = state, reason
    chain.closed_at = None if state in OPEN_CHAIN else uow.now
    uow.record(ChainChanged(chain_id=chain.id, state=state, project_id=chain.project_id))


def open_chain(uow: UnitOfWork, actor: Actor, project: str) -> ChainOut:
    require_on_duty(uow, found := get_project(uow, project))
    if uow.count(Chain, IS_OPEN) >= MOST_OPEN:
        raise Conflict(f"{MOST_OPEN} chains are open. Submit or cancel some.")
    set_state(uow, chain := begin(uow, found.id, actor), ChainState.WAITING)
    return ChainOut.model_validate(chain)


def still_open(uow: UnitOfWork, actor: Actor, chain_id: str) -> Chain:
    own = [] if actor.is_admin else [Chain.opened_by == str(actor)]
    chain = find(uow.session, Chain, chain_id, *own)
    if chain.state not in OPEN_CHAIN or _has_expired(uow, chain):
        state = "has expired" if chain.state in OPEN_CHAIN else f"is {chain.state}"
        raise Conflict(f"Chain {chain.id} {state}. Open another.", code="chain_closed")
    return chain


def with_room(uow: UnitOfWork, actor: Actor, chain_id: str, project_id: str) -> Chain:
    chain = still_open(uow, actor, chain_id)
    if chain.project_id != project_id:
        raise Conflict(f"Chain {chain.id} belongs to the project {chain.project_id}.")
    if len(chain.decisions) >= MOST_STEPS:
        raise Conflict(f"A chain has {MOST_STEPS} steps at most. Submit it.", code="chain_full")
    return chain


def close_chain(uow: UnitOfWork, actor: Actor, chain_id: str, *, submit: bool) -> ChainOut:
    chain = still_open(uow, actor, chain_id)
    if submit:
        set_state(uow, chain, ChainState.FINISHED)
    else:
        set_state(uow, chain, ChainState.CANCELLED, f"Cancelled by {actor.name}.")
    return ChainOut.model_validate(chain)


def expire(uow: UnitOfWork) -> None:
    for chain in uow.session.scalars(sa.select(Chain).where(IS_OPEN)).all():
        if _has_expired(uow, chain):
            set_state(uow, chain, ChainState.CANCELLED, "It was not submitted in time.")


def _has_expired(uow: UnitOfWork, chain: Chain) -> bool:
    lifetime = timedelta(minutes=uow.settings.of(LeadSettings).chain_minutes)
    return uow.now > chain.created_at + lifetime


def list_chains(uow: UnitOfWork, paging: Paging) -> Page[ChainOut]:
    has_steps = sa.exists().where(Decision.chain_id == Chain.id, Decision.step > 1)
    query = sa.select(Chain).where(IS_OPEN | has_steps).options(selectinload(Chain.decisions))
    return uow.page(query.order_by(Chain.created_at.desc()), paging).map(ChainOut.model_validate)
