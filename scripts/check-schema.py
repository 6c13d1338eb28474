#!/usr/bin/env python3
"""Checks that the editor schema accepts the shipped packages and refuses misshapen ones."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match
from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parent.parent
TEMPLATE_DIRS = ["host/templates", "sdk/templates"]
PACKAGE_DIRS = ["examples", "host/packs", "tests/cli/guards/cases", *TEMPLATE_DIRS]
HEADER = "spec: style/v0.3, name: demo, version: 1.0.0, description: A package."
RULE = "id: a, target: tool, tool: shell, text: A."


def parse(text: str) -> Any:
    """As YAML 1.2, in which the key `on` is not a boolean."""
    return YAML(typ="safe", pure=True).load(text)


def shipped(pattern: str) -> list[Path]:
    paths = sorted(path for folder in PACKAGE_DIRS for path in (ROOT / folder).rglob(pattern))
    if not paths:
        sys.exit(f"check-schema: no file is named {pattern}")
    return paths


def wrongly_refused(schema: dict[str, Any], pattern: str) -> Iterator[str]:
    validator = Draft7Validator(schema)
    for path in shipped(pattern):
        text = path.read_text(encoding="utf-8")
        if any(path.is_relative_to(ROOT / folder) for folder in TEMPLATE_DIRS):
            text = text.replace("PLUGIN_NAME", "demo").replace("NAME", "demo")
        if path.suffix == ".md":
            text = text.removeprefix("---\n").partition("\n---\n")[0]
        if error := best_match(validator.iter_errors(parse(text))):
            yield f"{path.relative_to(ROOT)} is refused at {error.json_path}: {error.message}"


def wrongly_judged_fixtures(schema: dict[str, Any]) -> Iterator[str]:
    def accepts(keys: str) -> bool:
        package = parse(f"{{{HEADER}, {keys.replace('RULE', RULE)}}}")
        return Draft7Validator(schema).is_valid(package)

    if not accepts("rules: [{RULE}]"):
        yield "the package that the fixtures start from is refused"
    for line in (ROOT / "fixtures/schema/misshapen.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#") and accepts(line):
            yield f"a misshapen package is accepted: {line}"


def main() -> None:
    schema = json.loads((ROOT / "host/templates/style.schema.json").read_bytes())
    Draft7Validator.check_schema(schema)
    faults = [
        *wrongly_refused(schema, "STYLE.yaml"),
        *wrongly_refused({**schema, "$ref": "#/definitions/singleFile"}, "*.style.md"),
        *wrongly_judged_fixtures(schema),
    ]
    if faults:
        sys.exit("\n".join(f"check-schema: {fault}" for fault in faults))


if __name__ == "__main__":
    main()
