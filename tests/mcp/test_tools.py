"""The tools, on the real API. The transports are in test_transports.py."""

import json
import math
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from dalang.cli.commands.mcp import send
from dalang.core.actors import Capability
from dalang.core.errors import DalangError
from dalang.mcp import replies
from dalang.mcp.api import Api
from dalang.mcp.catalog import LEVELS
from dalang.mcp.tools import Tools
from tests.support.schema_samples import operations, sample_request

#: Each listed tool's arguments, as once published. Add to it; never take away.
PUBLISHED = Path(__file__).with_name("published_tools.json")
WITHHELD = {"answer_question", "add_attachment", "add_image"}
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


class Agent:
    def __init__(self, api, token, level="danger", toolsets=()):
        self.api, self.tools, self.token = api, Tools(api, level, toolsets), token

    def at(self, level, *toolsets):
        return Agent(self.api, self.token, level, toolsets)

    async def listed(self):
        return {tool.name: tool for tool in await self.tools.list(self.token)}

    async def call(self, tool, /, **arguments):
        result = await self.tools.call(self.token, tool, arguments)
        reply = json.loads(result.content[0].text)
        assert result.is_error == ("error" in reply)
        return reply

    async def refusal(self, tool, /, **arguments):
        return (await self.call(tool, **arguments))["error"]["message"]


@pytest.fixture(scope="module")
def api():
    return Api(send)


@pytest.fixture
def agent(api, server, monkeypatch):
    monkeypatch.setenv("DALANG_URL", server.url)
    monkeypatch.delenv("DALANG_RUN_DIR", raising=False)
    return Agent(api, server.post("/tokens", name="mcp", capabilities=[*Capability])["token"])


async def test_every_route_that_a_token_can_reach_can_be_called(agent, server):
    schema, sent = server.get("/openapi.json"), []

    def noting(*request):
        sent.append(request[1:])
        return send(*request)

    # It may do next to nothing, so the server's refusal shows which route each call came to.
    token = server.post("/tokens", name="weak", capabilities=["metrics:read"])["token"]
    weak, withheld = Agent(Api(noting), token), set()
    catalog = await weak.api.catalog(token)
    for method, path, entry in operations(schema):
        name, access = entry["operationId"], entry["x-access"]
        if method == "WS" or "token" not in access["callers"]:
            assert name not in catalog.operations or "public" in access["callers"]
            continue
        concrete, query, body = sample_request(schema, path, entry)
        segments = zip(path.split("/"), concrete.split("/"), strict=True)
        given = {part[1:-1]: value for part, value in segments if part.startswith("{")} | query
        takes = catalog.operations[name].arguments
        given |= {"body": body} if "body" in takes.places.values() else body or {}
        reply = await weak.call("call_operation", operation=name, arguments=given)
        error = reply.get("error") if isinstance(reply, dict) else None
        if error and error["code"] == "withheld":
            withheld.add(name)
            continue
        assert (sent[-1][0], unquote(sent[-1][1])) == (method, concrete), (name, reply)
        assert (sent[-1][2].items() >= query.items(), sent[-1][3]) == (True, body), name
        if lacking := [each for each in access["capabilities"] if each != "metrics:read"]:
            assert f"needs the capability {lacking[0]}" in error["message"], name
        else:
            assert not error, name
    assert withheld == WITHHELD
    shown = server.get("/mcp/tools")
    assert {tool["name"] for tool in shown} == catalog.operations.keys()
    assert {tool["name"] for tool in shown if tool["listed"]} == {*await agent.listed()} - {
        "find_operations",
        "call_operation",
    }


async def test_the_list_is_short_valid_and_only_grows(agent):
    listed = await agent.listed()
    wire = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed.values()]
    assert len(listed) < 30
    # No tokenizer that we compared gives as few as three bytes a token on this text.
    assert math.ceil(len(json.dumps(wire, separators=(",", ":"))) / 3) < 6000
    for name, before in json.loads(PUBLISHED.read_text()).items():
        now = listed[name].input_schema
        assert {*before["takes"]} <= now["properties"].keys(), name
        assert {*now.get("required", ())} <= {*before["needs"]}, name
    for tool in (await agent.at("danger", "all").listed()).values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert "$ref" not in json.dumps(tool.input_schema), tool.name

    fits = jsonschema.Draft202012Validator(listed["add_task"].input_schema).is_valid
    task = {"project": "shop", "title": "A task"}
    assert fits(task | {"flow": "bug", "payload": {"finding": "It leaks", "severity": "major"}})
    assert fits(task | {"payload": {"goal": "Green"}})
    assert fits(task | {"flow": "feature", "body": "More"})
    assert not fits(task | {"flow": "feature", "payload": {"finding": "It leaks"}})
    assert not fits(task | {"payload": {"finding": "It leaks"}})


async def test_a_narrower_level_hides_and_refuses(agent, project):
    reader, writer = agent.at("read"), agent.at("write")
    read, write, danger = [await agent.at(level).listed() for level in LEVELS]
    assert read.keys() < write.keys() < danger.keys()
    assert all(tool.annotations.read_only_hint for tool in read.values())
    assert "start" not in write["add_task"].input_schema["properties"]
    assert "add_card" in await agent.at("write", "team").listed()
    assert "add_card" not in await agent.at("read", "team").listed()
    with pytest.raises(DalangError, match="no toolset 'teem'"):
        await agent.at("read", "teem").listed()

    new = {"project": project, "title": "Sweep"}
    assert "without --read-only" in await reader.refusal("add_task", **new)
    assert "--danger" in await writer.refusal("add_task", **new, start=True)
    task = await writer.call("add_task", **new)
    start = {"operation": "start_task", "arguments": {"task_id": task["id"]}}
    assert "--danger" in await writer.refusal("call_operation", **start)
    assert "start_task" not in str(await writer.call("find_operations", query="start a task"))
    found = await agent.call("find_operations", query="move cards")
    assert found["operations"][0]["operation"] == "move_card"
    assert "rewind_task" in (await agent.call("find_operations"))["toolsets"]["snapshots"]


async def test_slips_are_refused_with_their_cause(agent, server, project):
    task = await agent.call("add_task", project=project, title="Sweep")
    short = task["id"][:8]
    assert server.get(f"/tasks/{short}")["id"] == task["id"]
    assert "No task has the id" in await agent.refusal("get_task", task_id=short)
    assert "No task has the id" in await agent.refusal("cancel_task", task_id=short)
    assert "no slash" in await agent.refusal("get_task", task_id=f"{task['id']}/diff")
    assert "needs the argument task_id" in await agent.refusal("get_task")
    assert "It takes: task_id" in await agent.refusal("get_task", id=task["id"])
    assert "title" in await agent.refusal("add_task", project=project, title=" ")
    assert "No token can call" in await agent.refusal("call_operation", operation="add_token")
    assert "an object" in await agent.refusal("call_operation", operation="get_task", arguments="x")
    [listed] = await agent.call("list_tasks", project=project, stage=["backlog"], deleted=False)
    assert listed["id"] == task["id"]


async def test_replies_keep_secrets_and_stay_json(agent, server, project):
    body = f"Use {agent.token} at https://me:hunter2@example.com. " + "ü long " * 12_000 + "END"
    task = await agent.call("add_task", project=project, title="Keys", body=body)
    text = json.dumps(task, ensure_ascii=False, separators=(",", ":"))
    assert task["truncated"]
    assert len(text) <= replies.LONGEST_REPLY
    assert "Use [redacted] at https://[redacted]@example.com" in text
    assert "long END" in text

    path = f"/tasks/{task['result']['id']}/images"
    image = server.call("POST", path, content=PNG, params={"name": "a.png"})
    ids = {"task_id": task["result"]["id"], "image_id": image["id"]}
    assert (await agent.tools.call(agent.token, "get_image", ids)).content[0].type == "image"

    rows = [{"id": f"{n:010}", "api_key": "abc", "input_tokens": n} for n in range(5000)]
    cut = json.loads(replies.as_json(rows))["result"]
    assert 500 < len(cut) < 5000
    assert cut[7] == {"id": "0000000007", "api_key": "[redacted]", "input_tokens": 7}
    assert json.loads(replies.as_json({str(n): n for n in range(9000)}))["result"] is None
    assert replies.redact(words := "task-management-for-everyone-at-once") == words


async def test_a_bad_token_is_told_from_a_wrong_address(agent, monkeypatch):
    assert "does not take this token" in await Agent(agent.api, "dlt_old").refusal("list_projects")

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(401)
            self.end_headers()
            self.wfile.write(b'{"error": {"code": "unauthenticated", "message": "No."}}')

    asked, fresh = [], Agent(Api(send), agent.token)
    with HTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, args=(0.02,)).start()
        monkeypatch.setenv("DALANG_URL", f"http://127.0.0.1:{other.server_port}")
        try:
            assert "Check DALANG_URL" in await fresh.refusal("list_projects")
        finally:
            other.shutdown()
    assert asked == ["/api/openapi.json", "/api/health"]
    # With no server at all, a session still gets the tools that will work once it is back.
    assert [*await fresh.listed()] == ["find_operations", "call_operation"]
