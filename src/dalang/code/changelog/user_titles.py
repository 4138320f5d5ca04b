"""A title or a commit's subject, for a project's users. It is kept whole, or not at all."""

import re
import textwrap

#: As long as a task's title may be.
LONGEST_LINE = 1000
_LONGEST_WORD = 100
_HASH = r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}"  # `1000000` and `defaced` are not
_EXTENSIONS = "py|[jt]sx?|go|rs|rb|java|kt|php|[ch]|cpp|cs|sh|sql|s?css|html|json|toml|ya?ml|md"
_TECHNICAL = re.compile(
    rf"""
      {_HASH}
    | [a-z]{{2,}}[A-Z][a-z]{{2,}}\w*            # camelCase; `macOS` and `iOS` are not
    | [\w.]*[A-Za-z0-9]_+[A-Za-z0-9][\w.]*      # snake_case
    | \#\d+                                     # an issue's number
    | (?![A-Z][a-z]+\.js$)[\w./~-]*\.(?:{_EXTENSIONS})(?::\d+)?  # a file; `Node.js` is not
    | (?:~|\.\.?|src|lib|tests?)/[\w./-]+       # a path; `and/or` and `24/7` are not
    | /?[a-z][\w.-]*(?:/[\w.-]+){{2,}}/?
    """,
    re.VERBOSE | re.ASCII,
)
_COMMIT_PREFIX = re.compile(
    r"^(?:feat|fix|chore|docs|refactor|perf|test|build|ci|style)(?:\([^)]{0,60}\))?!?: *"
)
#: As GitHub adds to a squashed pull request.
_REFERENCE = re.compile(rf" \((?:#\d{{1,9}}|{_HASH})\)$")


def for_users(line: str) -> str:
    """Without the labels around its sentence. Empty if it has only a programmer's names."""
    sentence = _COMMIT_PREFIX.sub("", " ".join(line.split()))
    if len(sentence) > LONGEST_LINE:
        return textwrap.shorten(sentence, LONGEST_LINE, placeholder=" …").removeprefix("…")
    sentence = _REFERENCE.sub("", sentence)
    return sentence if any(map(_is_plain, sentence.split())) else ""


def _is_plain(word: str) -> bool:
    """Chinese or Thai, which have no spaces, make long words of plain sentences."""
    bare = word.lstrip("([{\"'`*").rstrip(")]}\"'`*.,;:!?")
    is_call = bare.endswith("(")
    if bare.isascii() and (is_call or len(bare) > _LONGEST_WORD or _TECHNICAL.fullmatch(bare)):
        return False
    return any(map(str.isalnum, bare))
