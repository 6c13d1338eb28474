#!/usr/bin/env python3
"""Run a command that may start `claude` or `codex` itself, cut off from the network."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from hookrig import cli, isolation
from hookrig.launchers import claude_code, codex, find_binary


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__)
    parser.add_argument("command", nargs="+", help="after `--`")
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    isolation.enter()
    isolation.cover_etc(args.etc)
    claude_code.isolate()
    codex.isolate()
    with tempfile.TemporaryDirectory(prefix="rig-") as scratch:
        programs, home = Path(scratch, "bin"), Path(scratch, "home")
        programs.mkdir()
        home.mkdir()
        for pattern in (claude_code.BINARY, codex.BINARY):
            binary = Path(find_binary(args.harness_dir / "node_modules", pattern))
            (programs / binary.name).symlink_to(binary)
        env = {"PATH": f"{programs}{os.pathsep}{args.path}", "HOME": str(args.home or home)}
        return subprocess.run(args.command, env=env | dict(args.env), check=False).returncode


if __name__ == "__main__":
    cli.run(main)
