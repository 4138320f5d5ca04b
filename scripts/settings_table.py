"""Rewrite the table in docs/reference/configuration.md from the settings' own definitions."""

import json
import re
from pathlib import Path

from dalang.core.settings import sections_of
from dalang.server import AREAS

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "configuration.md"


def with_current_table(page: str) -> str:
    rows = [
        f"| `{section.table}.{name}` | `{json.dumps(field.default)}` | {field.description} |"
        for section in sections_of(*AREAS)
        for name, field in section.model_fields.items()
    ]
    table = "\n".join(["", "| Setting | Default | Meaning |", "|---|---|---|", *rows, ""])
    return re.sub(r"(?s)(?<=<!-- settings -->).*(?=<!-- /settings -->)", lambda _: table, page)


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
