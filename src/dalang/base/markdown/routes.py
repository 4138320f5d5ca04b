import asyncio
from typing import Annotated

from fastapi import Response
from pydantic import Field

from dalang.base.markdown.downloads import Download, as_download
from dalang.core.access import ANY_TOKEN, allow
from dalang.core.http import CurrentApp
from dalang.core.routing import BodyLimit, Router
from dalang.core.validation import ONE_LINE, TEXT, Input, Output
from dalang.system.git_diff import LARGEST_FILE

router = Router(tags=["markdown"])

LONGEST_TEXT = LARGEST_FILE


class Markdown(Input):
    text: Annotated[str, Field(max_length=LONGEST_TEXT), TEXT]
    #: What a download is called.
    name: Annotated[str, Field(max_length=4096), ONE_LINE] = "document"


class Rendered(Output):
    html: str


@router.post("/markdown", response_model=Rendered)
@allow(ANY_TOKEN)
@BodyLimit(4 * LONGEST_TEXT)
async def render_markdown(
    markdown: Markdown, app: CurrentApp, download: Download = None
) -> Rendered | Response:
    """Any Markdown as HTML that is safe to show. Nothing is stored."""
    from dalang.base.markdown.rendering import to_html

    file = await as_download(app, download, markdown.name, markdown.text)
    return file or Rendered(html=await asyncio.to_thread(to_html, markdown.text))
