"""The input box of a stand-in for Claude Code: it acknowledges each prompt, and does no more."""

import json
import os
import subprocess
import sys
import tty


def read_prompt() -> str:
    os.write(1, "\r\n────\r\n❯ ".encode())
    typed = b""
    while (key := os.read(1, 1)) != b"\r":
        typed += key
        if len(typed) < 40:  # the box has one line
            os.write(1, key.replace(b"\n", b" "))
    return typed.decode()


def main() -> None:
    folder = os.environ["DALANG_RUN_DIR"]
    link = [sys.executable, "-I", "-S", f"{folder}/../../bin/link.py", "hook", folder]
    tty.setraw(1)  # standard input is the first prompt
    while True:
        call = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": read_prompt()}
        subprocess.run(link, input=json.dumps(call).encode(), check=True)


if __name__ == "__main__":
    main()
