"""Whether a shell command only reads. Whatever is in doubt does not."""

import re
import shlex
from collections.abc import Sequence

_PLAIN = ("cat", "cut", "diff", "head", "ls", "nl", "pwd", "stat", "tail", "wc")
_PROGRAMS = (*_PLAIN, "find", "git", "grep", "rg", "sed")
_GIT_COMMANDS = (
    *("blame", "cat-file", "diff", "grep", "log", "ls-files", "ls-tree"),
    *("merge-base", "rev-list", "rev-parse", "show", "status"),
)
# Options that write, or start another program. In Claude Code, `grep` is ugrep and `find` is bfs.
_LONG_OPTIONS = {
    "git": ("--output", "--ext-diff", "--textconv", "--filters", "--open-files-in-pager", "--help"),
    "rg": ("--pre", "--hostname-bin"),
    "grep": ("--filter", "--config", "--save-config", "--pager", "--view", "--query"),
}
_NOT_ABBREVIATIONS = ("--text", "--file")
_SHORT_OPTIONS = {
    "git": re.compile(r"-[a-zA-Z0-9]*O"),
    "grep": re.compile(r"---|-[a-zA-Z0-9]*Q"),
    "find": re.compile(r"-(delete|rm|exec|ok|fls|fprint)"),
}
_ADDRESS = r"(\d+|\$|/[\w .:=-]+/)"
_PRINTING = re.compile(rf"({_ADDRESS}(,({_ADDRESS}|\+\d+))?p(; ?|$))+")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""")
#: A pattern is harmless once its word has begun as a path, or as an option's value.
_MAY_BE_AN_OPTION = re.compile(r"[{#]|(?<!\S)(?![\w.][\w.-]*/|--(?:in|ex)clude=)\S*[*?\[]")
_LONGEST = 10_000
_MUTE = r"\s2>(?:&1|\s?/dev/null)(?![^\s;&|])"
_JOINT = re.compile(rf"{_QUOTED.pattern}|(?P<mute>{_MUTE})|(?P<joint>&&|\|\|?|;|\n)")
_HARMLESS = ("cd", "echo", "true", "which")


def why_not_only_reading(line: str, also: Sequence[str], *, has_rg_config: bool) -> str | None:
    """The same for commands joined by pipes and the like. `also` names more that may run."""
    if len(line) > _LONGEST or "\0" in line:
        return f"Keep it to at most {_LONGEST:,} characters of text."
    marked = _JOINT.sub(lambda m: "\0" if m["joint"] else "" if m["mute"] else m[0], line)
    for command in filter(None, map(str.strip, marked.split("\0"))):
        name = next((n for n in (*_HARMLESS, *also) if f"{command} ".startswith(f"{n} ")), "")
        # Their arguments are held to what those of `ls` may be.
        judged = f"ls {command.removeprefix(name)}" if name else command
        if why := why_not_reading(judged, has_rg_config=has_rg_config):
            return why
    return None


def why_not_reading(command: str, *, has_rg_config: bool = False) -> str | None:
    """None if it only reads. `has_rg_config` says that a file may add options to `rg`."""
    command = command.strip()
    if len(command) > _LONGEST or not command.replace("\t", " ").isprintable():
        return f"Keep it to one line of at most {_LONGEST:,} characters."
    bare = _QUOTED.sub(_still_active, command)
    if set(bare) & set(";&|<>()"):
        return "Run one command, with no pipe, redirection or other shell operator."
    if set(bare) & set("$`"):
        return "Variables and substitutions are refused. Put a literal `$` in single quotes."
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        return "It is empty, or a quote is not closed."
    if program not in _PROGRAMS:
        return f"These can be run, by their bare names: {', '.join(sorted(_PROGRAMS))}."
    if program in _PLAIN:
        return None
    if _MAY_BE_AN_OPTION.search(bare):  # the shell could make an option of it, or drop one
        return "Put patterns in quotes."
    if option := next((word for word in arguments if _acts(program, word)), None):
        return f"`{program} {option[:50]}` can write, or start another program."
    return _why_not(program, arguments, has_rg_config)


def _still_active(quoted: re.Match[str]) -> str:
    """What the shell acts on in spite of the quotes."""
    text = quoted[0]
    return "".join(re.findall(r"[$`]", re.sub(r"\\.", "", text))) if text[0] == '"' else ""


def _acts(program: str, word: str) -> bool:
    if (pattern := _SHORT_OPTIONS.get(program)) and pattern.match(word):
        return True
    name = word.partition("=")[0]
    could_abbreviate = len(name) > 2 and name not in _NOT_ABBREVIATIONS
    return could_abbreviate and any(o.startswith(name) for o in _LONG_OPTIONS.get(program, ()))


def _why_not(program: str, arguments: list[str], has_rg_config: bool) -> str | None:
    match program, arguments:
        case "git", (["--no-pager", name, *_] | [name, *_]) if name not in _GIT_COMMANDS:
            return f"git can run, with no options before them: {', '.join(_GIT_COMMANDS)}."
        case "rg", _ if has_rg_config and arguments[:1] != ["--no-config"]:
            return "Begin with `rg --no-config`."
        case "sed", ["-n", script, *files] if _PRINTING.fullmatch(script):
            return "Give sed no option but -n." if any(f.startswith("-") for f in files) else None
        case "sed", _:
            return "sed can only print, as in: sed -n '10,20p' FILE"
    return None
