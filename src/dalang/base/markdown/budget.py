"""A limit on what the parser builds: a token takes 500 bytes, and a few characters make five."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

MOST_TOKENS = 250_000


class OverBudget(Exception):
    pass


class _Counted(list[Token]):
    def __init__(self, state: StateCore) -> None:
        super().__init__()
        self._env = state.env

    def append(self, token: Token) -> None:
        self._env["tokens"] += 1
        if self._env["tokens"] > MOST_TOKENS:
            raise OverBudget
        super().append(token)


def budget_plugin(parser: MarkdownIt) -> None:
    """Parsing then raises `OverBudget` for a text with too many lines, blocks and spans."""
    parser.core.ruler.before("block", "count blocks", _count_blocks)
    parser.core.ruler.before("inline", "count spans", _count_spans)


def _count_blocks(state: StateCore) -> None:
    if state.src.count("\n") > MOST_TOKENS:
        raise OverBudget
    state.env["tokens"], state.tokens = 0, _Counted(state)


def _count_spans(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            token.children = _Counted(state)
