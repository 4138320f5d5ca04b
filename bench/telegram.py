"""How soon a question is in the chat, against a stand-in for the Bot API on loopback."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from bench.measures import Row
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.telegram import Telegram
from tests.support.waiting import wait_for


def telegram(server: Server, folder: Path) -> Iterator[Row]:
    """From the agent's request. The baseline is when a client that follows events hears of it."""
    task = server.start_task(server.add_project(Repo.create(folder / "asks")), "", agent="listener")
    wait_for((token := server.home.runs / task["run_id"] / "token").exists)
    agent, chat, page = server.client(token.read_text()), [], []
    with closing(Telegram()) as stand_in, ThreadPoolExecutor() as pool:
        stand_in.connect(server)
        for number in range(30):
            cursor, began = server.get("/status")["last_event_id"], time.time()
            question = {"text": f"Question {number}?", "choices": ["Yes", "No"]}
            asking = pool.submit(agent.post, "/api/run/ask", json=question)
            while True:
                events = server.get("/events", after=cursor, wait=10)
                if any(event["type"] == "question.opened" for event in events):
                    break
                cursor = events[-1]["id"]
            page.append((time.time() - began) * 1000)
            message = stand_in.wait(question["text"])
            chat.append((message["at"] - began) * 1000)
            stand_in.tap(message, "Yes")
            asking.result()
    took, baseline = (statistics.quantiles(each, n=20)[-1] for each in (chat, page))
    yield Row(
        "A question to its Telegram chat, p95", took, "to an event", baseline, "1 s", took < 1000
    )
