"""Answer one prompt through `opencode serve`, which outlives a turn as the TUI does."""

import json
import subprocess
import sys
import time
from typing import Any
from urllib.request import Request, urlopen

# A hook may send the agent back to work after the session has gone idle.
QUIET_SECONDS = 3


def request(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
        return json.load(response)


def main(binary: str, prompt: str) -> None:
    argv = [binary, "serve", "--hostname", "127.0.0.1"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[-1] for line in server.stdout or () if "listening" in line)
            messages = f"{url}/session/{request(f'{url}/session', {})['id']}/message"
            request(messages, {"parts": [{"type": "text", "text": prompt}]})
            earlier = None
            while (now := request(messages)) != earlier or request(f"{url}/session/status"):
                earlier = now
                time.sleep(QUIET_SECONDS)
            print(json.dumps(now))
        finally:
            server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
