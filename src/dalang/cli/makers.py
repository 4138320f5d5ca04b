"""The column that says who made a credential."""

from dalang.cli.output import Json, Span


def maker(row: Json) -> Span:
    name = row["made_by"] or "unknown"
    return (f"{name} (stopped)", "yellow") if row["stopped"] else name
