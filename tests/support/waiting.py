"""Waiting on a condition with a deadline, in place of sleeping."""

import time


def wait_for(condition, what="the condition", timeout=45, longest_pause=0.2):
    """Return the first true value of `condition()`. `what` may be a function, for late detail."""
    deadline, pause = time.monotonic() + timeout, min(0.025, longest_pause)
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Timed out waiting for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 2, longest_pause)
    return value
