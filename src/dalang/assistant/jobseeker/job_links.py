"""Telling that two links lead to the same job."""

import re
from urllib.parse import parse_qsl, urlsplit

_TRACKING = re.compile(
    r"(utm|mc|pk|mtm|hsa)_.*|.*clid|[gw]braid|_g[al]|_hs(enc|mi)|igshid|mkt_tok|gh_src"
    r"|lever-(source|origin).*|trk.*|tracking.*|trace_?id|ebp|lipi|mid(token|sig)|tk"
)
#: These are tracking on most sites, and on some they name the job.
_OFTEN_TRACKING = re.compile(
    r"ref|refid|referr?er|source|src|from|origin|type|campaign|sol|position|pagenum"
)


def identity(url: str) -> tuple[object, ...]:
    """What is left of a link without the parts that say how someone came by it."""
    parts = urlsplit(url)
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    pairs = [(name, value) for name, value in pairs if not _TRACKING.fullmatch(name.lower())]
    certain = [pair for pair in pairs if not _OFTEN_TRACKING.fullmatch(pair[0].lower())]
    is_named = _has_id(parts.path) or any(_has_id(value) for _, value in certain)
    kept = certain if is_named else [pair for pair in pairs if pair in certain or _has_id(pair[1])]
    is_route = parts.fragment.startswith(("/", "!"))
    return (
        parts.netloc.lower().removeprefix("www."),
        parts.path.rstrip("/"),
        *sorted(kept),
        parts.fragment if is_route or not is_named else "",
    )


def _has_id(text: str) -> bool:
    return any(map(str.isdigit, text))
