"""Holds when new Python code imports a package that pyproject.toml does not declare."""

import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from style_sdk import files
from style_sdk.predicate import Answer, Query, predicate

# The added lines are seldom a whole module, so they are not parsed as one.
IMPORT = re.compile(r"^\s*(?:from (\w+)[\w.]* import |import (\w[\w., ]*)(?:#.*)?$)", re.MULTILINE)


@dataclass
class Arguments:
    provided: list[str] = field(default_factory=list)
    """Modules that no dependency is named after, such as `yaml` or the project's own."""


def imported(text: str) -> Iterator[str]:
    for source, names in IMPORT.findall(text):
        for name in [source] if source else names.split(","):
            yield re.split(r"[. ]", name.strip())[0]


def declared(pyproject: dict[str, Any]) -> Iterator[str]:
    project = pyproject.get("project", {})
    groups = [
        [project.get("name", ""), *project.get("dependencies", [])],
        *project.get("optional-dependencies", {}).values(),
        *pyproject.get("dependency-groups", {}).values(),
    ]
    for group in groups:
        for requirement in group:
            if isinstance(requirement, str) and (name := re.match(r"[\w.-]+", requirement)):
                yield re.sub(r"[.-]", "_", name[0]).lower()


def evaluate(query: Query, arguments: Arguments) -> Answer:
    added = query.file.added if query.file else None
    pyproject = files.read_text("pyproject.toml")
    if added is None or pyproject is None:
        return Answer(None)
    known = {"", *sys.stdlib_module_names, *declared(tomllib.loads(pyproject)), *arguments.provided}
    unknown = {name for name in imported(added) if known.isdisjoint({name, name.lower()})}
    return Answer(bool(unknown), ", ".join(sorted(unknown)))


Condition = predicate(Arguments, evaluate)
