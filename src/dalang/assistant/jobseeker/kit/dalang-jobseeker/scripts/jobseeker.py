"""Hermes's way to Dalang's `/v1/agent/*`. It needs only Python's standard library.

`dalang.json`, beside SKILL.md, holds `url`, `user_id` and `token`.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

SETTINGS = Path(__file__).resolve().parent.parent / "dalang.json"


def call(method: str, path: str, **fields: object) -> Any:
    settings = json.loads(SETTINGS.read_text(encoding="utf-8-sig"))
    fields["user_id"] = settings["user_id"]
    request = Request(f"{settings['url'].rstrip('/')}/v1/agent/{path}", method=method)
    request.add_unredirected_header("X-Internal-Token", settings["token"])
    if method == "GET":
        request.full_url += f"?{urlencode(fields, doseq=True)}"
    else:
        request.data = json.dumps(fields).encode()
        request.add_header("Content-Type", "application/json")
    with urlopen(request, timeout=30) as response:
        reply = json.load(response)
    return reply.get("data", reply)


def pick() -> Any:
    if not (selected := call("GET", "user-profile")["selected_portal"]):
        return {"applications": [], "note": "The user has selected no portal."}
    return call("GET", "applications", status="queued", random=1, portal=selected)


def report(options: argparse.Namespace) -> Any:
    quota = call("GET", "quota")
    return call(
        "POST",
        "daily-report",
        applied=quota["used_today"],
        quota_left=quota["remaining_today"],
        failed=options.failed,
        portals_ok=options.ok,
        portals_expired=options.expired,
        no_match=options.no_match,
    )


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_command = parser.add_subparsers(dest="command", required=True).add_parser
    for name in ("profile", "quota", "portals", "pick", "history"):
        add_command(name)
    for name, arguments in {
        "login": ("portal", "status", "--name"),
        "add": ("url", "--title", "--company"),
        "mark": ("id", "status"),
    }.items():
        command = add_command(name)
        for argument in arguments:
            command.add_argument(argument)
    command = add_command("report")
    command.add_argument("--failed", type=int, default=0)
    command.add_argument("--ok", action="append", default=[])
    command.add_argument("--expired", action="append", default=[])
    command.add_argument("--no-match", action="store_true")
    return parser.parse_args()


def run(options: argparse.Namespace) -> Any:
    if options.command == "pick":
        return pick()
    if options.command == "report":
        return report(options)
    if options.command == "mark":
        return call("PATCH", "applications/status", id=options.id, status=options.status)
    if options.command == "login":
        login = {"portal": options.portal, "status": options.status, "display_name": options.name}
        return call("POST", "portal-status", **login)
    if options.command == "add":
        job = {"job_url": options.url, "job_title": options.title, "company": options.company}
        return call("POST", "applications", status="queued", **job)
    paths = {"profile": "user-profile", "history": "applications"}
    return call("GET", paths.get(options.command, options.command))


if __name__ == "__main__":
    try:
        sys.stdout.write(json.dumps(run(parse()), ensure_ascii=False) + "\n")
    except HTTPError as refusal:
        sys.exit(f"HTTP {refusal.code}: {refusal.read(2000).decode(errors='replace')}")
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"Cannot call Dalang ({error!r}). Check the network and {SETTINGS}.")
