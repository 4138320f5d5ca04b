"""Hermes's bytes, split anywhere, give the same text and the same question."""

import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dalang.assistant.hermes import read_stream
from dalang.assistant.marker import MarkerFilter, Question
from dalang.assistant.narration import Narration
from tests.support.gateway import DONE, calls, says

_BITS = ["a", " ", "\n", "é", "日本", "🙂", "\u2028", "<", "<<<", ">>>", '"', "\\", "}", "data: "]
texts = st.lists(st.sampled_from(_BITS), max_size=8).map("".join)
words = texts.map(lambda text: f"Q{text}")
NOISE = b': keepalive\n\ndata: {broken\n\ndata: [1]\n\ndata: {"choices": [7]}\n\n'


def cut(whole, data):
    places = data.draw(
        st.sets(st.integers(0, len(whole)), max_size=40) | st.just(range(len(whole)))
    )
    return [whole[start:end] for start, end in pairwise(sorted({0, *places, len(whole)}))]


async def narrate(chunks):
    async def arriving():
        for chunk in chunks:
            yield chunk

    events = []
    narration = Narration("run", events.append, [])
    await read_stream(arriving(), narration.say, narration.act)
    narration.close()
    return narration, events


@given(
    texts, texts, words, st.lists(words, max_size=6), st.sampled_from([b"\n", b"\r\n"]), st.data()
)
def test_any_split_reads_the_same(before, after, question, choices, newline, data):
    asked = json.dumps({"question": question, "choices": choices}, ensure_ascii=False)
    answer = f'{before}<<<ASK_USER:{asked}>>>{after}<<<ASK_USER:{{"question":"Second"}}>>>'
    stream = calls("terminal", "échо 🙂") + NOISE + b"".join(map(says, cut(answer, data))) + DONE

    narration, events = asyncio.run(narrate(cut(stream.replace(b"\n", newline), data)))

    assert [event["label"] for event in events if "label" in event] == ["échо 🙂"]
    assert "".join(event.get("delta", "") for event in events) == narration.text == before + after
    assert narration.question == Question(question, choices[:4])


@pytest.mark.parametrize(
    ("answer", "shown", "question"),
    [
        ("a <<<ASK_US", "a ", None),
        ("1 << 2 <", "1 << 2 <", None),
        ('a <<<ASK_USER:{"question":"Wh', "a ", None),
        ('a <<<ASK_USER: {"question":"Why?"}>', "a ", Question("Why?", [])),
        ('a <<<ASK_USER:{"question":"5" tall?"}>>> b', "a  b", None),
        (
            '<<<ASK_USER:no>>>a<<<ASK_USER:{"question":"Q","choices":[1,{}]}>>>',
            "a",
            Question("Q", ["1"]),
        ),
    ],
)
def test_a_damaged_marker_is_not_shown_either(answer, shown, question):
    for pieces in ([answer], answer):
        markers = MarkerFilter()
        assert "".join(map(markers.feed, pieces)) + markers.close() == shown
        assert markers.question == question


async def test_deltas_that_arrive_together_are_joined():
    narration, events = await narrate([says("word ") * 2000, DONE])
    assert (narration.text, len(events)) == ("word " * 2000, 2)
