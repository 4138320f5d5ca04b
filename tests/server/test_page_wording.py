"""The page has words of its own for each command and flag that a message of the server names."""

import ast
import json
import re
from pathlib import Path

import dalang

SOURCE, ROOT = Path(dalang.__file__).parent, Path(__file__).parents[2]
TABLE = ROOT / "web/src/shared/lib/wording.json"
WORDING = json.loads(TABLE.read_text())
_COMMAND = re.compile(r"(?:`|: |\()dalang ([a-z-]+)( [a-z-]+)?[^`)\n]*")
#: In a sentence, and not among another program's arguments.
_FLAG = re.compile(r"(?:\(|\b(?:its|the|out|with|use|give|or) )--[a-z]+", re.IGNORECASE)


def texts_in(node):
    match node:
        case ast.Expr(value=ast.Constant()):
            return  # a docstring
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from texts_in(child)


def messages():
    for layer in {path.name for path in SOURCE.iterdir()} - {"cli", "mcp", "system"}:
        for file in (SOURCE / layer).rglob("*.py"):
            if "dalang " in (code := file.read_text()) or "--" in code:
                yield from texts_in(ast.parse(code))


def test_each_command_and_flag_is_in_the_table():
    lacking, seen = set(), 0
    for message in messages():
        for found in _COMMAND.finditer(message):
            seen += 1
            keys = (found[1], found[1] + (found[2] or ""))
            is_computed = found[0].endswith("task X X")
            if not (is_computed or any(key in WORDING["commands"] for key in keys)):
                lacking.add(keys[1])
        for flag, words in WORDING["flags"].items():
            message = re.sub(flag, words.replace("$", "\\"), message)
        if _FLAG.search(_COMMAND.sub("", re.sub(r"`[^`]*`", "", message))):
            lacking.add(message)
    assert seen > 50
    assert lacking == set(), f"Name the page's control for these in {TABLE}, or null if it has none"


def test_each_control_that_the_table_quotes_is_on_the_page():
    page = "".join(file.read_text() for file in (ROOT / "web/src").rglob("*.tsx"))
    quoted = set(re.findall("“([^”]+)”", TABLE.read_text()))
    assert {label for label in quoted if label not in page} == set()
