"""The fake agent: `fake_agent.py <log> [CLI arguments]`. A line is a turn, which takes a second.

It draws the prompt that the peer's `mock_cli` provider looks for. Under Dalang it also calls
Claude Code's hooks, and their cost counts against Dalang.
"""

import os
import sys
import time
import tty


def command(log: object) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, str(log)]


def hook(event: str, prompt: str = "") -> None:
    if folder := os.environ.get("DALANG_RUN_DIR"):
        link = [sys.executable, "-I", "-S", f"{folder}/../../bin/link.py", "hook", folder]
        reading, writing = os.pipe()
        # The bench's prompts need no escaping, and `json` would slow the start for both.
        call = f'{{"hook_event_name": "{event}", "session_id": "one", "prompt": "{prompt}"}}'
        os.write(writing, call.encode())
        os.close(writing)
        streams = [(os.POSIX_SPAWN_DUP2, reading, 0), (os.POSIX_SPAWN_DUP2, 2, 1)]
        os.waitpid(os.posix_spawn(link[0], link, os.environ, file_actions=streams), 0)
        os.close(reading)


def read_line() -> str:
    typed = b""
    while (key := os.read(1, 1)) not in b"\r\n" or not typed:
        if not key:
            sys.exit()
        if key not in b"\r\n":
            typed += key
            os.write(1, key)
    return typed.decode().replace("\x1b[200~", "").replace("\x1b[201~", "")  # a bracketed paste


def main(log: str, arguments: list[str]) -> None:
    if arguments[:1] == ["--version"]:
        return print("2.1.0 (fake)")
    if arguments[:1] == ["auth"]:
        return print('{"loggedIn": true, "authMethod": "claude.ai"}')

    def note(what: str, line: str) -> None:
        with open(log, "a") as file:
            file.write(f"{time.time()} {what} {line}\n")

    tty.setraw(1)  # not standard input, on which Dalang gives the first prompt
    hook("UserPromptSubmit", "The task")
    while True:
        os.write(1, "────\r\n❯ ".encode())
        hook("Stop")
        note("received", line := read_line())
        hook("UserPromptSubmit", line)
        os.write(1, b"\r\nworking\r\n")
        time.sleep(1)
        note("finished", line)
        os.write(1, f"> MOCK: {line}\r\n".encode())


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
