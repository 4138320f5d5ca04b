"""A feature's `prompts/<name>.md` is the template `<feature>/<name>`.

Each is Jinja, and begins with a `{# comment #}` that says when it is used. A project overrides
one with `.dalang/prompts/<feature>/<name>.md` on its base branch.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dalang.base.projects.api import Project, Tip, tip_of
from dalang.core.errors import InvalidInput

if TYPE_CHECKING:
    from minijinja import Environment

FOLDER = ".dalang/prompts"
LARGEST_OVERRIDE = 64 * 1024
_MOST_STEPS = 100_000
_LONGEST_RESULT = 2_000_000


class BrokenPrompt(InvalidInput):
    code = "broken_prompt"


@cache
def shipped() -> dict[str, str]:
    package = Path(__file__).parents[2]
    found = [*package.glob("*/prompts/*.md"), *package.glob("*/*/prompts/*.md")]
    files = sorted(found, key=lambda file: file.parts[-3:])
    return {f"{f.parents[1].name}/{f.stem}": f.read_text(encoding="utf-8") for f in files}


@cache
def _engine() -> "Environment":
    """It has no loader, so a template can read no file."""
    from minijinja import Environment

    return Environment(
        undefined_behavior="strict",
        trim_blocks=True,
        lstrip_blocks=True,
        fuel=_MOST_STEPS,
        debug=False,
        auto_escape_callback=lambda _name: False,
    )


@dataclass(frozen=True)
class Prompts:
    """The templates of one project. `Prompts()` is the shipped ones alone."""

    branch: str = ""
    #: None for a file that is too large to read.
    overrides: Mapping[str, bytes | None] = field(default_factory=dict)

    def source(self, name: str) -> str:
        if name not in self.overrides:
            return shipped()[name]
        if (content := self.overrides[name]) is None:
            raise self._broken(name, f"it is larger than {LARGEST_OVERRIDE // 1024} KiB")
        try:
            text = content.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise self._broken(name, "it is not UTF-8 text") from None
        if "\0" in text:
            raise self._broken(name, "it is not UTF-8 text")
        return text

    def render(self, name: str, /, **values: object) -> str:
        """`values` are plain data, and stay text: nothing in them is read as a template."""
        from minijinja import TemplateError

        # A copy through JSON, so that a template is handed no object whose methods it could call.
        data = json.loads(json.dumps(values))
        try:
            text = _engine().render_str(self.source(name), name, **data).strip()
        except TemplateError as error:
            if name not in self.overrides:
                raise
            raise self._broken(name, f"{error.message}. It is given: {', '.join(data)}") from None
        if name in self.overrides and len(text) > _LONGEST_RESULT:
            raise self._broken(name, f"it makes more than {_LONGEST_RESULT:,} characters")
        return text

    def check(self, name: str) -> None:
        """Raise for what is wrong with an override whatever its values will be."""
        from minijinja import Environment, TemplateError

        if name not in shipped():
            raise self._broken(name, "no template has this name (see `dalang prompt list`)")
        try:
            Environment(debug=False).add_template(name, source := self.source(name))
        except TemplateError as error:
            raise self._broken(name, error.message) from None
        known = variables(name)
        used = _engine().undeclared_variables_in_str(source) - _BUILT_IN
        if unknown := sorted(used.difference(known)):
            given = ", ".join(known) or "nothing"
            raise self._broken(name, f"it uses {', '.join(unknown[:5])}, but is given: {given}")

    def _broken(self, name: str, why: str) -> BrokenPrompt:
        return BrokenPrompt(
            f"The prompt {FOLDER}/{name}.md on branch {self.branch} cannot be used: {why}. "
            "Correct or remove it, and commit."
        )


_BUILT_IN = {"range", "dict", "namespace", "loop"}


def variables(name: str) -> list[str]:
    """What a template is given: all that the shipped one uses."""
    return sorted(_engine().undeclared_variables_in_str(shipped()[name]) - _BUILT_IN)


async def load_prompts(project: Project, tip: Tip | None = None) -> Prompts:
    """From the base branch, so that an agent cannot rewrite what it or its judges are told."""
    tip = tip or await tip_of(project)
    overrides: dict[str, bytes | None] = {}
    listing = await project.git.settled("ls-tree", "-rlz", tip.commit, "--", FOLDER)
    for entry in os.fsdecode(listing).split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        _mode, kind, blob, size = facts.split()
        name = path.removeprefix(f"{FOLDER}/").removesuffix(".md")
        if kind != "blob" or not path.endswith(".md"):
            continue
        overrides[name] = None
        if name in shipped() and int(size) <= LARGEST_OVERRIDE:
            overrides[name] = await project.git.settled("cat-file", "blob", blob)
    return Prompts(tip.branch, overrides)
