"""Take what only a programmer would recognise out of a text. Each word is judged alone."""

import re

_LONGEST_WORD = 100
_EXTENSIONS = "py|[jt]sx?|go|rs|rb|java|kt|php|[ch]|cpp|cs|sh|sql|s?css|html|json|toml|ya?ml|md"
_TECHNICAL = re.compile(
    rf"""
      (?=.*\d)(?=.*[a-f])[0-9a-f]{{7,64}}      # a hash; `1000000` and `defaced` are not
    | [a-z]{{2,}}[A-Z][a-z]{{2,}}\w*            # camelCase; `macOS` and `iOS` are not
    | [\w.]*[A-Za-z0-9]_+[A-Za-z0-9][\w.]*      # snake_case
    | [\w.]+\(\)                                # a call
    | \#\d+                                     # an issue's number
    | (?![A-Z][a-z]+\.js$)[\w./~-]*\.(?:{_EXTENSIONS})(?::\d+)?  # a file; `Node.js` is not
    | (?:~|\.\.?|src|lib|tests?)/[\w./-]+       # a path; `and/or` and `24/7` are not
    | /?[a-z][\w.-]*(?:/[\w.-]+){{2,}}/?
    """,
    re.VERBOSE | re.ASCII,
)
_COMMIT_PREFIX = re.compile(
    r"(?:feat|fix|chore|docs|refactor|perf|test|build|ci|style)(?:\([^)]{0,60}\))?!?: *"
)
_MARKER = re.compile(r" *(?:[-*+]|\d+\.|#+) +| *")
#: "Fix a crash in parseRow" should not end in "in".
_LEADING_UP = frozenset(["in", "into", "to", "of", "from", "for", "via", "by", "with", "at", "on"])
_OPENERS, _CLOSERS = "([{\"'*“‘", ")]}\"'*”’"


def scrub(text: str) -> str:
    """Markdown keeps its shape. A line with no word left goes, and so does a block of code."""
    lines, in_code = [], False
    for line in text.split("\n"):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif not line.strip():
            lines.append("")
        elif not in_code:
            marker = found[0] if (found := _MARKER.match(line)) else ""
            if words := scrub_line(line.removeprefix(marker)):
                lines.append(marker + words)
    return "\n".join(lines).strip()


def scrub_line(line: str) -> str:
    prefix = _COMMIT_PREFIX.match(line)
    words: list[str] = []
    for word in line[prefix.end() if prefix else 0 :].replace("`", "").split():
        ending = word[len(word.rstrip(".,;:!?")) :]
        bare = word.removesuffix(ending).lstrip(_OPENERS)
        cores = (bare, bare.rstrip(_CLOSERS))
        if not any(map(_is_technical, cores)):
            words.append(word)
            continue
        if words and words[-1] in _LEADING_UP:
            words.pop()
        if words and ending.startswith(".") and words[-1][-1].isalnum():
            words[-1] += "."
    kept = " ".join(words)
    return kept if any(map(str.isalnum, kept)) else ""


def _is_technical(word: str) -> bool:
    """Chinese or Thai, which have no spaces, make long words of plain sentences."""
    return word.isascii() and (len(word) > _LONGEST_WORD or bool(_TECHNICAL.fullmatch(word)))
