"""`python -m bench.peer`: install the peer in `.tools/`, run both, and print the table.

It runs in namespaces of its own (Linux only): the peer reaches no network, every process that is
started can be counted, and none is left behind.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.peer.contenders import Dalang, Peer
from bench.peer.course import clear_namespace, run_course

PEER = "cli-agent-orchestrator==2.5.4"
VENV = Path(__file__).parent.parent.parent / ".tools" / "peer"


def enter_namespaces() -> None:
    if not (VENV / "bin" / "cao").exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        subprocess.run([VENV / "bin" / "pip", "install", "--quiet", PEER], check=True)
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
    os.execvp("unshare", [*unshare, sys.executable, "-m", "bench.peer"])


def compare() -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    results = []
    with tempfile.TemporaryDirectory() as temp:
        for contender in (Dalang(Path(temp, "dalang")), Peer(Path(temp, "peer"), VENV)):
            results.append({})
            for name, figure in run_course(contender):
                print(f"{contender.name}: {name}: {figure:.1f}", file=sys.stderr)
                results[-1][name] = figure
            clear_namespace()
    print("| Measure | Dalang | CAO | CAO over Dalang |\n|---|---|---|---|")
    for (name, ours), theirs in zip(results[0].items(), results[1].values(), strict=True):
        ratio = f"{theirs / ours:,.1f}x" if ours else ""
        print(f"| {name} | {ours:,.1f} | {theirs:,.1f} | {ratio} |")


if __name__ == "__main__":
    compare() if os.getpid() == 1 else enter_namespaces()
