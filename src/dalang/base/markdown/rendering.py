"""The one renderer. Its libraries are slow to load, so import it where it is used."""

import re
from collections import Counter
from html import escape
from time import thread_time

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from dalang.base.markdown.budget import budget_plugin

_TAGS = {
    *("p", "div", "blockquote", "pre", "hr", "br", "details", "summary"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
    *("a", "img", "input", "code", "kbd", "em", "i", "strong", "b", "s", "del", "ins", "mark"),
    *("sub", "sup"),
}
_DROPPED_WHOLE = {"script", "style", "svg", "math", "iframe", "object", "template", "noscript"}
_ATTRIBUTES = {
    "*": set(),
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width"},
    "ol": {"start", "class"},
    "details": {"open"},
    "input": {"checked", "class"},
    **{tag: {"class"} for tag in ("code", "ul", "li")},
    **{tag: {"align", "colspan", "rowspan"} for tag in ("th", "td")},
}
_CLASS = re.compile(r"language-[\w+#.-]+|contains-task-list|task-list-item(-checkbox)?")
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
_NEVER_NESTED = {"br", "hr", "img", "input", "p", "li", "dt", "dd", "tr", "td", "th"}
# An HTML parser revisits every open tag at each new one, so their product is its worst cost.
_MOST_PARSER_STEPS = 3_000_000
_MOST_SECONDS, _MOST_IN_LINKS = 5, 10_000_000


def to_html(text: str) -> str:
    """Never fails: what cannot be rendered is shown as it was written."""
    try:
        budget = {"deadline": thread_time() + _MOST_SECONDS}
        html: str = _PARSER.render(text.removeprefix("\ufeff"), budget)
        return as_written(text) if _is_tangled(html) else _CLEANER.clean(html)
    except Exception:
        return as_written(text)


def as_written(text: str) -> str:
    return f"<pre><code>{escape(text)}</code></pre>"


def _is_tangled(html: str) -> bool:
    still_open: Counter[str] = Counter()
    depth = steps = 0
    for closing, name in _TAG.findall(html.lower()):
        if name not in _NEVER_NESTED and (still_open[name] or not closing):
            still_open[name] += (change := -1 if closing else 1)
            depth += change
        steps += depth
    return steps > _MOST_PARSER_STEPS


def _keep(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "class":
        return " ".join(filter(_CLASS.fullmatch, value.split())) or None
    # A browser ignores spaces and control characters in a scheme.
    if attribute == "src" and re.sub(r"[\x00-\x20]", "", value).lower().startswith("mailto:"):
        return None
    return value


def _mind_the_time(state: StateInline, silent: bool) -> bool:
    if thread_time() > state.env["deadline"]:
        raise TimeoutError
    return False


def _mind_the_size(state: StateCore) -> None:
    """Each use of a link's reference repeats its address, so a small text can grow without end."""
    spans = (span for token in state.tokens for span in token.children or ())
    if sum(len(str(value)) for span in spans for value in span.attrs.values()) > _MOST_IN_LINKS:
        raise OverflowError


def _adapt(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "front_matter":
            token.type, token.info, token.hidden = "fence", "yaml", False
        elif style := token.attrs.pop("style", None):  # of a table's cell; styles do not survive
            token.attrs["align"] = str(style).removeprefix("text-align:")


_PARSER = MarkdownIt("commonmark", {"tasklists": True, "maxNesting": 50})
_PARSER.enable(["table", "strikethrough"]).use(front_matter_plugin).use(gfm_autolink_plugin)
_PARSER.use(budget_plugin)
_PARSER.inline.ruler.before("link", "time", _mind_the_time)
_PARSER.core.ruler.push("size", _mind_the_size)
_PARSER.core.ruler.push("adapt", _adapt)
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags=_DROPPED_WHOLE,
    attributes=_ATTRIBUTES,
    attribute_filter=_keep,
    set_tag_attribute_values={"input": {"type": "checkbox", "disabled": ""}},
    url_schemes={"http", "https", "mailto"},
)
