"""Write to a client without ever blocking the event loop, and mostly without a thread."""

import asyncio
import os
import select
import sys
from typing import BinaryIO


async def write_out(stream: BinaryIO, content: bytes) -> None:
    """Write and flush. One call must end before the next begins."""
    if rest := _after_what_fits(stream, memoryview(content)):
        await asyncio.to_thread(_write, stream, rest)


def _after_what_fits(stream: BinaryIO, content: memoryview) -> memoryview:
    """Write what cannot block: a pipe that is ready takes `PIPE_BUF` bytes."""
    if sys.platform != "win32":
        while content and select.select([], [stream], [], 0)[1]:
            content = content[os.write(stream.fileno(), content[: select.PIPE_BUF]) :]
    return content


def _write(stream: BinaryIO, content: memoryview) -> None:
    stream.write(content)
    stream.flush()
