"""The advice at the end of an audit's report. An agent wrote it, so any part may be wrong."""

import json
from typing import Any, get_args

from dalang.code.jobs.schemas import Advice, Prefill, Target
from dalang.work.tasks.api import Severity

_LONGEST_TEXT = 10_000


def read_advice(report: str) -> Advice | None:
    """From its last block that names an escalation: an earlier one may be a quotation."""
    from dalang.base.markdown.rendering import to_html
    from dalang.base.markdown.tree import parse

    blocks = [pre.text for pre in parse(to_html(report)).find("pre") if '"escalation"' in pre.text]
    try:
        given = json.loads(blocks[-1])["escalation"]
        target = given["target"].strip().lower()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if target not in get_args(Target):
        return None
    others = given.get("alternatives") if isinstance(given.get("alternatives"), list) else []
    prefill = given.get("prefill") if isinstance(given.get("prefill"), dict) else {}
    severity = _text(prefill, "severity").lower()
    return Advice(
        target=target,
        reason=_text(given, "reason"),
        alternatives=[name for name in get_args(Target) if name in others and name != target],
        prefill=Prefill(
            title=" ".join(_text(prefill, "title").split())[:200],
            context=_text(prefill, "context"),
            severity=next((each for each in Severity if each == severity), None),
            constraints=_text(prefill, "constraints"),
        ),
    )


def _text(fields: dict[str, Any], name: str) -> str:
    text = value if isinstance(value := fields.get(name), str) else ""
    return text[:_LONGEST_TEXT].encode(errors="replace").decode().replace("\0", "").strip()
