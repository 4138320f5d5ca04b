"""The first words of a command, for which an "always" can stand. One in doubt has none."""

import re
import shlex

#: Their first words say nothing of what they will do.
_OPEN_ENDED = re.compile(
    r"(ba|z|da|fi)?sh|env|eval|exec|source|\.|sudo|doas|su|xargs|time|timeout|nice|nohup|watch|"
    r"command|rm|mv|cp|dd|ln|tee|chmod|chown|cat|sed|awk|find|grep|rg|head|tail|tar|curl|wget|"
    r"ssh|scp|rsync|kill|pkill|for|while|until|if|case|export|cd|!|\{"
)
#: These run whatever follows, so that belongs to the prefix.
_RUNNER = re.compile(
    r"((uv|poetry|pdm|hatch|pipenv|npm|pnpm|yarn|bun|deno|go) run|npx|bunx|uvx|docker compose|"
    r"(bundle|npm|pnpm|yarn) (exec|dlx)|(python[\d.]*|node|ruby|perl|php)( -m)?) "
)
_HAS_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|deno|uv|poetry|pip[\d.]*|cargo|go|make|just|docker|podman|kubectl|"
    r"helm|terraform|aws|gcloud|az|brew|apt(-get)?|systemctl|mvn|gradlew?|dotnet|bundle|dalang"
)
_ASSIGNMENT = re.compile(r"\w+=")
_HARMLESS_REDIRECTION = re.compile(r"(?<=\s)(2>&1|[12&]?>\s*/dev/null)(?=\s|$|[;&|])")
_FILTER = re.compile(r"(head|tail|wc)( -[a-z]*\d*| \d+)*|grep( -[a-eg-qs-zA-CE-QS-Z]+\d*)* [^-]+")
_JOINTS = ("&&", "||", ";", "|")
_LONGEST = 10_000


def prefixes_of(command: str) -> list[str]:
    """One for each program that it runs, as in `pytest` and `git push`."""
    parts = programs_in(command)
    found = [_prefix(part) for part in parts]
    return list(dict.fromkeys(map(shlex.join, found))) if all(found) else []


def is_covered(command: str, prefixes: list[str]) -> bool:
    allowed, parts = [shlex.split(prefix) for prefix in prefixes], programs_in(command)
    return bool(parts) and all(any(part[: len(a)] == a for a in allowed) for part in parts)


def programs_in(command: str) -> list[list[str]]:
    """The words of each, less those that only trim output or enter a folder below this one."""
    if len(command) > _LONGEST or re.search(r"[$`\n\0]", command.strip()):
        return []
    lexer = shlex.shlex(_HARMLESS_REDIRECTION.sub("", command), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    # A quoted `;` would pass for a joint, and split off words that the shell leaves with a program.
    if re.search(r"""(["'])[;&|]+\1|\\[;&|]""", command):
        return []
    parts: list[tuple[str, list[str]]] = [("", [])]
    for word in words:
        if word in _JOINTS:
            parts.append((word, []))
        elif word and not word.strip(lexer.punctuation_chars):
            return []  # a redirection, a subshell or a background job
        else:
            parts[-1][1].append(word)
    return [part for joint, part in parts if part and not _is_harmless(joint, part)]


def _is_harmless(joint: str, words: list[str]) -> bool:
    if words[0] == "cd":
        return len(words) == 2 and not re.search(r"^[/~-]|\.\.", words[1])
    # A second word that is no option would be a file, and a pattern could become several.
    is_plain = not any(re.search(r"[*?{\[]", word) for word in words)
    has_no_file = words[0] != "grep" or sum(not w.startswith("-") for w in words[1:]) == 1
    return joint == "|" and is_plain and has_no_file and bool(_FILTER.fullmatch(" ".join(words)))


def _prefix(words: list[str]) -> list[str]:
    taken = next((n for n, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    while taken < len(words):
        program, rest = words[taken].rpartition("/")[2], words[taken + 1 :]
        if _OPEN_ENDED.fullmatch(program) or words[taken].startswith("-"):
            return []
        if runner := _RUNNER.match(" ".join([program, *rest[:2], ""])):
            taken += len(runner[0].split())
        elif _HAS_SUBCOMMANDS.fullmatch(program):
            return words[: taken + 2] if rest and not rest[0].startswith("-") else []
        else:
            return words[: taken + 1]
    return []
