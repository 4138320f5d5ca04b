import asyncio

import pytest
import sqlalchemy as sa

from dalang.core.actors import OWNER
from dalang.core.errors import Conflict
from dalang.crew import claims
from dalang.crew.mail.models import Mail
from dalang.crew.schemas import NewClaim
from tests.support.waiting import wait_for


async def test_twenty_racing_claims_have_one_holder_and_then_take_turns(still):
    app, project = still.app, still.project
    actors = {f"s{n}-": await still.spawn(f"s{n}") for n in range(20)}

    def claim(prefix):
        return app.db.write(claims.claim, actors[prefix], None, NewClaim(name=" Staging"))

    async def after(seconds, verb, prefix, *more):
        still.wait(seconds)
        return await app.db.write(verb, actors[prefix], None, "staging", *more)

    replies = await asyncio.gather(*map(claim, actors))
    assert sum(reply.granted for reply in replies) == 1
    [standing] = await app.db.read(claims.list_claims, OWNER, project)
    first, second, third, *rest = standing.holder, *standing.waiting
    assert len(rest) == 17
    assert (await claim(second)).waiting == standing.waiting

    assert (await after(599, claims.heartbeat, first)).granted
    assert (await after(599, claims.release, first, False)).holder == second
    with pytest.raises(Conflict, match=f"{third} does"):
        await after(601, claims.heartbeat, second)
    await app.db.write(claims.expire)
    query = sa.select(Mail.recipient, Mail.subject).order_by(Mail.number)
    assert await app.db.read(lambda uow: uow.session.execute(query).all()) == [
        (second, "You now hold staging"),
        (second, "You no longer hold staging"),
        (third, "You now hold staging"),
    ]


def test_a_lease_expires_by_itself(crew):
    api = crew.spawn("api-")
    assert "You hold staging" in api.tool("claim", name="staging")
    refused = crew.cli("claim", "staging")
    assert (refused.returncode, "api- holds staging" in refused.stderr) == (1, True)
    api.tool("claim", name="staging", seconds=1)
    wait_for(lambda: crew.get("/claims")[0]["holder"] == "user")
    assert "You do not hold staging" in api.tool("heartbeat", name="staging")
    assert api.cli("release", "staging", "--force").returncode == 1
