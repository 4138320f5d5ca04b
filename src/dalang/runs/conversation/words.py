"""Finding runs by the words of their conversations."""

import re
from collections.abc import Iterable

import sqlalchemy as sa

from dalang.core.text_search import folded
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.conversation.models import Word

#: Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SIGNIFICANT, _SHORTEST_PREFIX, _MOST_TYPED = 24, 4, 32


def _words(text: str) -> set[str]:
    return {word[:_SIGNIFICANT] for word in _WORD.findall(folded(text))}


def index(uow: UnitOfWork, run_id: str, texts: Iterable[str]) -> None:
    if rows := [(word, run_id) for word in _words("\n".join(texts))]:
        insert = "INSERT OR IGNORE INTO conversation_words (word, run_id) VALUES (?, ?)"
        uow.session.connection().exec_driver_sql(insert, rows)


def said_in(run_id: sa.SQLColumnExpression[str], typed: str) -> sa.ColumnElement[bool]:
    """Whether that run has all these words. A long one may be the beginning of a word."""

    def has(word: str) -> sa.ColumnElement[bool]:
        end = word + "\U0010ffff" if len(word) >= _SHORTEST_PREFIX else word
        return run_id.in_(sa.select(Word.run_id).where(Word.word.between(word, end)))

    words = sorted(_words(typed), key=len, reverse=True)[:_MOST_TYPED]
    return sa.and_(*map(has, words)) if words else sa.false()
