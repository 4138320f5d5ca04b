"""Searching a column of folded text, for tables that are small enough to scan."""

import unicodedata

import sqlalchemy as sa


def folded(*texts: str) -> str:
    """The same for any case, in any script, and however an accent was typed."""
    return unicodedata.normalize("NFKC", "\n".join(texts)).casefold()


def has_words(
    column: sa.SQLColumnExpression[str], typed: str | None
) -> list[sa.ColumnElement[bool]]:
    return [sa.func.instr(column, word) > 0 for word in set(folded(typed or "").split())]
