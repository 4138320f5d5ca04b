"""The least that shows a tmux pane over a WebSocket: the baseline of the terminal's measures.

It runs its arguments on a PTY for each viewer, and prints its port.
"""

import asyncio
import os
import subprocess
import sys
import termios

import uvloop
from websockets.asyncio.server import ServerConnection, serve


async def relay(socket: ServerConnection) -> None:
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (40, 120))
    env = os.environ | {"TERM": "xterm-256color"}
    client = subprocess.Popen(sys.argv[1:], stdin=slave, stdout=slave, stderr=slave, env=env)
    output: asyncio.Queue[bytes] = asyncio.Queue()
    loop = asyncio.get_running_loop()
    loop.add_reader(master, lambda: output.put_nowait(os.read(master, 65536)))

    async def forward() -> None:
        while True:
            await socket.send(await output.get())

    forwarding = asyncio.create_task(forward())
    try:
        async for keys in socket:
            os.write(master, keys)
    finally:
        forwarding.cancel()
        loop.remove_reader(master)
        client.kill()
        client.wait()


async def main() -> None:
    async with serve(relay, "127.0.0.1", 0, compression=None) as server:
        print(server.sockets[0].getsockname()[1], flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main())
