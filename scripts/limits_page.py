"""Rewrite docs/reference/limits.md, so that its figures are the code's own."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from dalang.core.areas import plugins_of
from dalang.server import AREAS
from dalang.server.api import describe_api

TEMPLATE = Path(__file__).with_name("limits.template.md")
PAGE = Path(__file__).parent.parent / "docs" / "reference" / "limits.md"
PLACEHOLDER = re.compile(r"\{([\w.]+)\.(\w+)(:bytes)?\}")
_CEILINGS = ("maxLength", "maxItems", "maximum")

Json = dict[str, Any]


def module_of(name: str) -> str:
    return f"dalang.{name}"


def _figure(placeholder: re.Match[str]) -> str:
    value = getattr(import_module(module_of(placeholder[1])), placeholder[2])
    if not placeholder[3]:
        return f"{value:,}"
    power = min(3, (value.bit_length() - 1) // 10)
    return f"{value / 1024**power:g} {('bytes', 'KiB', 'MiB', 'GiB')[power]}"


def ceiling(field: Json) -> tuple[str, int] | None:
    """Its kind and its value."""
    kinds = ((kind, part) for part in field.get("anyOf", [field]) for kind in _CEILINGS)
    return next(((kind, int(part[kind])) for kind, part in kinds if kind in part), None)


def body_fields(schema: Json, entry: Json) -> tuple[str, Json]:
    """The name and the fields of an operation's JSON body."""
    body = entry.get("requestBody", {}).get("content", {}).get("application/json", {})
    shape = body.get("schema", {})
    name = shape.get("anyOf", [shape])[0].get("$ref", "").rpartition("/")[2]
    return name, schema["components"]["schemas"].get(name, {}).get("properties", {})


def _field_rows(schema: Json) -> Iterator[str]:
    entries = (entry for methods in schema["paths"].values() for entry in methods.values())
    for name, fields in sorted(dict(body_fields(schema, entry) for entry in entries).items()):
        cells = [
            f"`{key}` {most[1]:,}" for key, field in fields.items() if (most := ceiling(field))
        ]
        if cells:
            yield f"| {name} | {', '.join(cells)} |\n"


def limits_page(schema: Json) -> str:
    prose = PLACEHOLDER.sub(_figure, TEMPLATE.read_text(encoding="utf-8"))
    return "".join([prose, "| Body | Fields |\n|---|---|\n", *_field_rows(schema)])


if __name__ == "__main__":
    PAGE.write_text(limits_page(describe_api(plugins_of(AREAS))), encoding="utf-8")
