"""Showing the templates, and which of them a project overrides."""

import re

from pydantic import Field

from dalang.base.projects.api import get_project
from dalang.base.prompts.templates import (
    FOLDER,
    BrokenPrompt,
    Prompts,
    load_prompts,
    shipped,
    variables,
)
from dalang.core.app import App
from dalang.core.validation import Output


class PromptOut(Output):
    name: str
    description: str
    path: str = Field(description="Where in the repository an override goes.")
    variables: list[str]
    shipped: str | None = Field(
        description="Null for an override of a template that does not exist."
    )
    override: str | None
    problem: str | None = Field(description="Why the override cannot be used.")


async def list_prompts(app: App, project: str | None = None) -> list[PromptOut]:
    found = await app.db.read(get_project, project) if project else None
    prompts = await load_prompts(found) if found else Prompts()
    return [_shown(prompts, name) for name in sorted({*shipped(), *prompts.overrides})]


def _shown(prompts: Prompts, name: str) -> PromptOut:
    text, problem = shipped().get(name), None
    if name in prompts.overrides:
        try:
            prompts.check(name)
        except BrokenPrompt as error:
            problem = error.message
    comment, own = re.match(r"\{#(.*?)#\}", text or "", re.DOTALL), prompts.overrides.get(name)
    return PromptOut(
        name=name,
        description=" ".join(comment[1].split()) if comment else "",
        path=f"{FOLDER}/{name}.md",
        variables=variables(name) if text else [],
        shipped=text,
        override=None if own is None else own.decode(errors="replace"),
        problem=problem,
    )
