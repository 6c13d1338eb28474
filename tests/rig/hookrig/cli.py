"""What the rig's entry points have in common."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .script import ScriptError


def absolute(text: str) -> Path:
    return Path(text).resolve()


def variable(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def parser(description: str | None) -> argparse.ArgumentParser:
    installed = os.environ.get("RIG_HARNESS_DIR")
    common = argparse.ArgumentParser(description=description)
    add = common.add_argument
    add(
        "--harness-dir",
        required=not installed,
        default=installed,
        type=absolute,
        help="the directory given to install.sh (default: $RIG_HARNESS_DIR)",
    )
    add("--home", type=absolute, help="a throwaway HOME (default: a temporary directory)")
    add("--path", default=os.environ.get("PATH", os.defpath), help="PATH inside the isolation")
    add("--env", action="append", default=[], type=variable, metavar="NAME=VALUE")
    add("--etc", type=absolute, help="files to lay over /etc, such as managed settings")
    return common


def run(main: Callable[[], int]) -> NoReturn:
    """Exit with `main`'s status, or with 2 if the run could not start."""
    try:
        sys.exit(main())
    except (OSError, RuntimeError, ScriptError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
