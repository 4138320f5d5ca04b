"""Stands in for a run's link to the server: `fake_link.py hook SOCKET` or `fake_link.py mcp`."""

import json
import socket
import sys


def forward_hook(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(path)
        link.sendall(sys.stdin.buffer.read())
        link.shutdown(socket.SHUT_WR)
        sys.stdout.buffer.write(link.makefile("rb").read())


def serve_mcp() -> None:
    for line in sys.stdin:
        call = json.loads(line)
        results = {
            "initialize": {
                "protocolVersion": call.get("params", {}).get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "fake", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "phase_done", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "phase recorded"}]},
        }
        if "id" in call:
            known = call["method"] in results
            error = {"code": -32601, "message": "No such method"}
            reply = {"result": results[call["method"]]} if known else {"error": error}
            print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "mcp":
        serve_mcp()
    else:
        forward_hook(sys.argv[2])
