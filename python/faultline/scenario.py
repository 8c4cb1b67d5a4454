"""Scenarios, from files, texts and dictionaries."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ._native import Handle

Changes = Mapping[str, Any]


def as_json(value: Any) -> bytes:
    """JSON is YAML too. NumPy's numbers and arrays become Python's."""

    def plain(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else os.fspath(other)

    return json.dumps(value, default=plain, ensure_ascii=False).encode()


@dataclass(frozen=True)
class Scenario:
    """A scenario as written. Its keys are checked when it is used."""

    _reader: str
    _source: bytes
    _changes: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> "Scenario":
        return cls("scenario_from_file", os.fsencode(path))

    @classmethod
    def from_text(cls, yaml: str) -> "Scenario":
        return cls("scenario_from_text", yaml.encode())

    @classmethod
    def of(cls, source: "Source") -> "Scenario":
        """A string is a path, and a dictionary has the scenario's keys."""
        if isinstance(source, Scenario):
            return source
        if isinstance(source, Mapping):
            return cls("scenario_from_text", as_json(dict(source)))
        return cls.from_file(source)

    def changed(self, changes: Changes | None) -> "Scenario":
        """A copy with these values at these key paths, as --set gives them."""
        return replace(self, _changes=self._changes + tuple((changes or {}).items()))

    def open(self) -> Handle:
        handle = Handle(self._reader, self._source)
        for path, value in self._changes:
            handle.call("scenario_set", path.encode(), as_json(value))
        return handle


Source = Scenario | str | os.PathLike[str] | Mapping[str, Any]
