"""Claude Code's hook in `auto` mode: `gate.py <plan> [the hook to hand an open request to]`.

It allows what stays inside the run's sandbox, and asks before a command leaves it. The CLI's file
tools run outside, so it holds them to the same view. It needs no server, and only built-in modules.
"""

import json
import os
import sys

Json = dict[str, object]

_COMMANDS = ("Bash", "Monitor")
_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def is_below(path: str, folder: str) -> bool:
    return os.path.commonpath([path, folder]) == folder


def entry_of(plan: Json, path: str) -> str:
    return max((folder for folder in table(plan["access"]) if is_below(path, folder)), key=len)


def file_of(call: Json, given: Json) -> tuple[str, str]:
    """The field in which a file tool names its file, and that file. Empty for another tool."""
    field = next(filter(given.get, ("file_path", "notebook_path", "path")), "")
    if not field or call.get("tool_name") not in (*_WRITERS, "Read", "Grep", "Glob"):
        return "", ""
    whole = os.path.join(str(call.get("cwd")), os.path.expanduser(str(given[field])))
    return field, os.path.realpath(whole)


def as_commands_see(plan: Json, tool: str, path: str) -> str:
    """The file that the run's commands find at this path."""
    entry = entry_of(plan, path)
    if own := table(plan["private"]).get(entry):
        seen = os.path.realpath(own + path[len(entry) :])
        # The user may have named a file of theirs.
        return path if tool not in _WRITERS and not os.path.exists(seen) else seen
    return path if tool in _WRITERS else table(plan["replaced"]).get(path, path)


def judge_file(plan: Json, tool: str, path: str) -> tuple[str, str]:
    entries, deepest = table(plan["access"]), entry_of(plan, path)
    is_unlisted = deepest in texts(plan["unlisted"]) or deepest in table(plan["private"])
    if entries[deepest] == "none" and not is_unlisted:
        return "deny", "That holds keys or Dalang's own state, and is closed to agents."
    if tool in _WRITERS:
        if deepest == plan["checkout"]:
            return "deny", f"That is the user's checkout. Work in {plan['cwd']}."
        return ("allow" if entries[deepest] == "write" and not is_unlisted else ""), ""
    if is_unlisted:
        return ("ask", "That is outside the sandbox.") if os.path.exists(path) else ("allow", "")
    secrets = [
        *(each for each, kind in entries.items() if kind == "none"),
        *table(plan["replaced"]),
    ]
    holds_secrets = tool == "Grep" and any(is_below(each, path) for each in secrets)
    return ("ask", "That folder holds keys.") if holds_secrets else ("allow", "")


def judge(plan: Json, call: Json, given: Json) -> tuple[str, str]:
    """`allow`, `ask` or `deny`, with the reason. An empty verdict leaves it to the CLI."""
    tool = str(call.get("tool_name"))
    if tool in _COMMANDS:
        is_marked = plan["mark"] and str(plan["mark"]) in str(given.get("command"))
        if plan["can_leave"] and (is_marked or given.get("dangerouslyDisableSandbox")):
            return "ask", "It would run outside the sandbox."
        # A CLI that does not run this hook through the prefix would not confine the command.
        is_prefixed = plan["mark"] and os.environ.get("DALANG_PREFIXED")
        return ("allow" if is_prefixed or plan["is_confined"] else ""), ""
    if tool == "WebSearch":
        return "allow", ""
    if tool == "WebFetch":
        from urllib.parse import urlsplit

        hosts = texts(plan["hosts"])
        return ("allow" if urlsplit(str(given.get("url"))).netloc in hosts else ""), ""
    if path := file_of(call, given)[1]:
        return judge_file(plan, tool, as_commands_see(plan, tool, path))
    return "", ""


def user_may_ask(plan: Json, tool: str, given: Json) -> bool:
    """Whether a rule or a hook of the user's could be why this call is asked about."""
    for rule in texts(plan["asking_rules"]):
        named, _, pattern = rule.partition("(")
        if tool not in _COMMANDS:
            if named != "Bash":
                return True
        elif named == "Bash":
            first = pattern.replace(":", " ").replace("*", " ").replace(")", " ").split()[:1]
            if "".join(first) in str(given.get("command")):
                return True
    return bool(plan["has_hooks"])


def texts(value: object) -> list[str]:
    assert isinstance(value, list)
    return value


def table(value: object) -> dict[str, str]:
    assert isinstance(value, dict)
    return value


def reply(plan: Json, call: Json) -> Json:
    given, event = call.get("tool_input"), call.get("hook_event_name")
    if not isinstance(given, dict):
        return {}
    verdict, reason = judge(plan, call, given)
    mode, tool = call.get("permission_mode"), str(call.get("tool_name"))
    is_planning_edit = mode == "plan" and tool in _WRITERS
    if verdict == "allow" and (mode not in texts(plan["modes"]) or is_planning_edit):
        verdict = ""
    if event == "PermissionRequest":
        # The CLI's own doubts, as of `rm -rf "$dir"/*`, look just like the user's rules to ask.
        allows = verdict == "allow" and not user_may_ask(plan, tool, given)
        return {"hookEventName": event, "decision": {"behavior": "allow"}} if allows else {}
    said: Json = {}
    if verdict:
        said = {"permissionDecision": verdict, "permissionDecisionReason": reason}
    field, path = file_of(call, given)
    if path and (seen := as_commands_see(plan, tool, path)) != path:
        said["updatedInput"] = {**given, field: seen}
    if verdict == "ask" and plan["mark"] and (command := given.get("command")):
        said["updatedInput"] = {**given, "command": f"{plan['mark']}\n{command}"}
    return said and {"hookEventName": event, **said}


def main(plan_file: str, *onward: str) -> None:
    with open(plan_file, "rb") as file:
        plan, body = json.load(file), sys.stdin.buffer.read()
    try:
        said = reply(plan, json.loads(body))
    except ValueError:  # such as a NUL in a path, which the tool will refuse
        said = {}
    if said:
        json.dump({"hookSpecificOutput": said}, sys.stdout)
    elif onward:
        import tempfile

        with tempfile.TemporaryFile(buffering=0) as again:
            again.write(body)
            again.seek(0)
            os.dup2(again.fileno(), 0)
            os.execv(onward[0], onward)


if __name__ == "__main__":
    main(*sys.argv[1:])
