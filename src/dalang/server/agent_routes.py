"""For an agent that is no run of ours: the guide, and the tools that `dalang mcp` gives it."""

import asyncio
from pathlib import Path

from fastapi.responses import PlainTextResponse
from pydantic import Field

from dalang.core.access import ANY_TOKEN, PUBLIC, allow
from dalang.core.errors import NotFound
from dalang.core.http import CurrentApp
from dalang.core.routing import Router
from dalang.core.server_settings import ServerSettings
from dalang.core.validation import Output
from dalang.mcp.catalog import USUAL, Catalog, Level
from dalang.server.own_schema import OwnSchema
from dalang.system.plain_files import read_plain

router = Router(tags=["server"])
GUIDE = Path(__file__).with_name("agent-guide.md")


class MarkdownResponse(PlainTextResponse):
    media_type = "text/markdown"


class McpTool(Output):
    name: str
    toolset: str
    description: str
    level: Level
    capabilities: list[str]
    listed: bool = Field(description="Whether it is a tool of its own without `--toolset`.")
    withheld: str | None = Field(description="Why `dalang mcp` never calls it.")


@router.get("/guide", response_class=MarkdownResponse)
@allow(PUBLIC)
async def get_agent_guide(app: CurrentApp) -> str:
    own = app.settings.of(ServerSettings).agent_guide
    path = app.home.root / Path(own).expanduser() if own else GUIDE
    if not (text := await asyncio.to_thread(read_plain, path, follow=True)):
        raise NotFound(
            "The file that server.agent_guide names is missing or empty. Put it back, or remove "
            "that setting.",
            code="guide_missing",
        )
    return text.decode(errors="replace")


@router.get("/mcp/tools")
@allow(ANY_TOKEN)
async def list_mcp_tools(schema: OwnSchema) -> list[McpTool]:
    """What `dalang mcp` makes of this API."""
    return [
        McpTool.model_validate({**vars(operation), "listed": operation.name in USUAL})
        for operation in Catalog(schema).operations.values()
    ]
