"""The OpenAPI schema, for a route. Making it takes seconds the first time, so not on the loop."""

import asyncio
from typing import Annotated, Any

from fastapi import Depends, Request

from dalang.core.http import CurrentApp


async def _schema(request: Request, app: CurrentApp) -> dict[str, Any]:
    await app.areas.load(app.areas.all)
    async with app.lock("openapi"):
        schema: dict[str, Any] = await asyncio.to_thread(request.app.openapi)
    return schema


OwnSchema = Annotated[dict[str, Any], Depends(_schema)]
