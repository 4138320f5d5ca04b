"""A stand-in for GitHub's API on loopback, in front of a bare repository.

Each reply, and each body that it is sent, is checked against githubkit's models, which are
generated from GitHub's published schema.
"""

import hashlib
import itertools
import json
import re
import threading
import time
import types
import typing
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from githubkit_schemas.v2022_11_28 import models
from pydantic import BaseModel

from tests.support.repos import Repo

TOKEN = "stand-in-token-0123456789"
PAGE = 2  # far fewer than asked for, so that every list has pages
_BLANKS = {str: "", int: 0, bool: False, float: 0, datetime: "2020-01-01T00:00:00Z"}


def _filled(kind, given):
    """`given`, with a blank for each field that the schema requires and the test left out."""
    origin, options = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        if given is None and type(None) in options:
            return None
        shaped = [each for each in options if each is not types.NoneType]
        shaped = [
            each for each in shaped if typing.get_origin(each) is not typing.Literal
        ] or shaped
        return _filled(shaped[0], given)
    if origin is list:
        return [_filled(options[0], each) for each in given or []]
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {field.alias or name: field for name, field in kind.model_fields.items()}
        given = given or {}
        assert given.keys() <= fields.keys(), f"{kind.__name__} has no {given.keys() - fields}"
        return {
            name: _filled(field.annotation, given.get(name))
            for name, field in fields.items()
            if field.is_required() or name in given
        }
    if given is not None:
        return given
    return options[0] if origin is typing.Literal else _BLANKS[kind]


def conforming(model, given):
    if isinstance(given, list):
        return [conforming(model, each) for each in given]
    model.model_validate_json(json.dumps(reply := _filled(model, given)), strict=True)
    return reply


def _user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class GitHub:
    def __init__(self, repo):
        """Becomes the origin of `repo`, as acme/shop."""
        self.annotations = {}
        self.origin = Repo(repo.path.parent / "acme" / "shop.git")
        refuses_force = ("-c", "receive.denyNonFastForwards=true")
        repo.git("clone", "--quiet", "--bare", *refuses_force, ".", self.origin.path)
        repo.git("remote", "add", "origin", self.origin.path)
        self.pulls, self.said, self.check_runs, self.statuses, self.logs = [], [], [], [], {}
        self.issues = {}
        self.permissions = {"maintainer": "write", "reader": "read"}
        #: Each call's method, path and status.
        self.calls, self.faults = [], []
        self.limited_until, self.hides_checks = 0, False
        self._ids = itertools.count(1)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/api/v3"
        threading.Thread(target=self._http.serve_forever, args=(0.02,)).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()
        assert not self.faults, self.faults[0]

    # What people and CI do.

    def head(self, number):
        pull = self.pulls[number - 1]
        return pull["sha"] if pull["state"] == "closed" else self.origin.tip(pull["head"])

    def say(self, number, login, body, where="issues/comments", **fields):
        """`where` may also be `pulls/comments` or `pulls/reviews`."""
        said = {"id": next(self._ids), "user": _user(login), "body": body, **fields}
        self.said.append((where, number, said | {"author_association": "MEMBER"}))

    def check(self, number, name, conclusion, log="", annotation="Exit code 1."):
        run_id = next(self._ids)
        self.logs[run_id], self.annotations[run_id] = log, annotation
        self.check_runs.append(
            {
                "id": run_id,
                "name": name,
                "head_sha": self.head(number),
                "status": "completed" if conclusion else "in_progress",
                "conclusion": conclusion,
                "html_url": f"https://github.example/acme/shop/runs/{run_id}",
                "output": {"annotations_count": 1},
                "app": {"slug": "github-actions"},
            }
        )

    def status(self, number, context, state, **fields):
        status = {"id": next(self._ids), "context": context, "state": state, **fields}
        self.statuses.append((self.head(number), status))

    def shut(self, number, **fields):
        self.pulls[number - 1] |= {"sha": self.head(number), "state": "closed", **fields}

    def squash(self, number):
        git, pull = self.origin.git, self.pulls[number - 1]
        tree = git("merge-tree", "--write-tree", pull["base"], pull["head"])
        commit = git("commit-tree", "-p", pull["base"], "-m", pull["title"], tree)
        git("update-ref", f"refs/heads/{pull['base']}", commit)
        self.shut(number, merged_as=commit)
        return commit

    def issue(self, number, **fields):
        """Opens one, or changes it."""
        changed = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._ids))
        link = f"https://github.example/acme/shop/issues/{number}"
        new = {"number": number, "state": "open", "user": _user("visitor"), "html_url": link}
        own = fields | {"updated_at": f"{changed:%FT%TZ}"}
        self.issues[number] = self.issues.get(number, new) | own

    # The API.

    def answer(self, method, path, query, body):
        """Returns the status, the reply and its headers."""
        if path == "/user":
            return 200, conforming(models.PrivateUser, {"login": "maintainer"}), {}
        match (method, *path.removeprefix("/repos/acme/shop/").split("/")):
            case "POST", "pulls":
                return self._create(body)
            case "GET", "pulls":
                own = (p for p in self.pulls if f"acme:{p['head']}" == query["head"])
                found = [self._pull(p) for p in own if query.get("state") in ("all", p["state"])]
                return self._page(path, query, models.PullRequestSimple, found)
            case "GET", "pulls", number:
                return 200, self._whole(self.pulls[int(number) - 1]), {}
            case "PATCH", "pulls", number:
                conforming(models.ReposOwnerRepoPullsPullNumberPatchBody, body)
                self.pulls[int(number) - 1].update(body)
                return 200, self._whole(self.pulls[int(number) - 1]), {}
            case "GET", ("pulls" | "issues") as kind, number, what:
                where = f"{kind}/{what}"
                model = {
                    "issues/comments": models.IssueComment,
                    "pulls/comments": models.PullRequestReviewComment,
                    "pulls/reviews": models.PullRequestReview,
                }[where]
                found = [said for *at, said in self.said if at == [where, int(number)]]
                return self._page(path, query, model, found)
            case "GET", "issues":
                return self._page(path, query, models.Issue, self._issues(query))
            case "POST", "issues", number, "comments" if self.issues[int(number)].get("locked"):
                return 403, conforming(models.BasicError, {"message": "The issue is locked"}), {}
            case "POST", "issues", number, "comments":
                conforming(models.ReposOwnerRepoIssuesIssueNumberCommentsPostBody, body)
                self.say(int(number), "maintainer", body["body"])
                return 201, conforming(models.IssueComment, self.said[-1][-1]), {}
            case "PATCH", "issues", number:
                conforming(models.ReposOwnerRepoIssuesIssueNumberPatchBody, body)
                self.issue(int(number), **body)
                return 200, conforming(models.Issue, self.issues[int(number)]), {}
            case "GET", "commits", _, "check-runs" if self.hides_checks:
                return 403, conforming(models.BasicError, {"message": "Not accessible"}), {}
            case "GET", "commits", sha, "check-runs":
                found = [run for run in self.check_runs if run["head_sha"] == sha]
                model = models.ReposOwnerRepoCommitsRefCheckRunsGetResponse200
                return self._page(path, query, model, found, within="check_runs")
            case "GET", "commits", sha, "status":
                found = [status for at, status in self.statuses if at == sha]
                return self._page(path, query, models.CombinedCommitStatus, found, "statuses")
            case "GET", "check-runs", run_id, "annotations":
                mark = {
                    "path": "cart.py",
                    "start_line": 3,
                    "message": self.annotations[int(run_id)],
                }
                return 200, conforming(models.CheckAnnotation, [mark]), {}
            case "GET", "actions", "jobs", job, "logs":
                elsewhere = f"http://localhost:{self._http.server_port}/logs/{job}"
                return 302, None, {"Location": elsewhere}
            case "GET", "collaborators", login, "permission" if login in self.permissions:
                found = {"permission": self.permissions[login]}
                return 200, conforming(models.RepositoryCollaboratorPermission, found), {}
        return 404, conforming(models.BasicError, {"message": "Not Found"}), {}

    def _issues(self, query):
        assert (query["sort"], query["direction"]) == ("updated", "desc")
        since = datetime.fromisoformat(query.get("since", "2000-01-01T00:00:00Z"))
        found = [
            issue
            for issue in self.issues.values()
            if query["state"] in ("all", issue["state"])
            and datetime.fromisoformat(issue["updated_at"]) >= since
            and query.get("labels") in (None, *issue.get("labels", []))
        ]
        return sorted(found, key=lambda issue: issue["updated_at"], reverse=True)

    def _create(self, body):
        conforming(models.ReposOwnerRepoPullsPostBody, body)
        self.origin.tip(f"refs/heads/{body['head']}")  # it must have been pushed
        pull = body | {"number": len(self.pulls) + 1, "state": "open", "mergeable": True}
        self.pulls.append(pull)
        return 201, self._whole(pull), {}

    def _pull(self, pull):
        return {name: pull[name] for name in ("number", "state", "title", "body")} | {
            "html_url": f"https://github.example/acme/shop/pull/{pull['number']}",
            "head": {"ref": pull["head"], "sha": self.head(pull["number"]), "repo": {"id": 1}},
            "base": {"ref": pull["base"], "repo": {"id": 1}},
            "merge_commit_sha": pull.get("merged_as"),
        }

    def _whole(self, pull):
        merger = _user("maintainer") if "merged_as" in pull else None
        more = {"merged": bool(merger), "merged_by": merger, "mergeable": pull["mergeable"]}
        return conforming(models.PullRequest, self._pull(pull) | more)

    def _page(self, path, query, model, items, within=None):
        page = int(query.get("page", 1))
        shown = items[(page - 1) * PAGE : page * PAGE]
        reply = conforming(model, {within: shown, "total_count": len(items)} if within else shown)
        link = f'<{self.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return 200, reply, {"Link": link} if page * PAGE < len(items) else {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github, url = self.server.github, urlsplit(self.path)
        try:
            status, reply, headers = self._answer(github, url)
        except Exception as fault:
            github.faults.append(f"{self.command} {self.path}: {fault!r}")
            status, reply, headers = 500, None, {}
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        if status == 200:
            tag = f'"{hashlib.sha256(content + repr(headers).encode()).hexdigest()}"'
            headers |= {"ETag": tag, "Cache-Control": "private, max-age=60, s-maxage=60"}
            headers |= {"Vary": "Accept, Authorization"}
            if self.headers["If-None-Match"] == tag:
                status, content = 304, b""
        headers |= {"Content-Type": "text/plain" if reply is content else "application/json"}
        github.calls.append((self.command, url.path, status))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_PATCH = do_POST = do_GET

    def _answer(self, github, url):
        given = self.headers["Authorization"]
        if log := re.fullmatch(r"/logs/(\d+)", url.path):
            assert given is None, "The token went to another host."
            return 200, github.logs[int(log[1])].encode(), {}
        if given not in (f"token {TOKEN}", f"Bearer {TOKEN}"):
            return 401, conforming(models.BasicError, {"message": "Bad credentials"}), {}
        if time.time() < github.limited_until:
            limit = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": github.limited_until}
            return 403, conforming(models.BasicError, {"message": "API rate limit exceeded"}), limit
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        path = url.path.removeprefix("/api/v3")
        return github.answer(self.command, path, dict(parse_qsl(url.query)), body)

    def log_message(self, *_args):
        """`calls` has them."""
