"""A server that answers with what a request's `_meta.reply` says, and notes each line in `ran`."""

import json
import sys
from pathlib import Path

for line in sys.stdin.buffer:
    with Path("ran").open("ab") as ran:
        ran.write(line)
    message = json.loads(line)
    if isinstance(message, dict) and (
        reply := message.get("params", {}).get("_meta", {}).get("reply")
    ):
        print(reply, flush=True)
