"""Runs and sweeps."""

import ctypes
import json
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from ._native import call, library
from .device import Device, PinsIn, PinsOut
from .scenario import Changes, Scenario, Source, as_json

# Both are as in the protocol of `faultline serve`. None passes.
Event = dict[str, Any]
Answer = Mapping[str, Any] | None
Hook = Callable[[Event], Answer]


class ScenarioWarning(UserWarning):
    """What the program would print as a warning."""


def _flatten(fields: Mapping[str, Any], lead: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if name == "params":
            yield from value.items()
        elif isinstance(value, dict) and "value" in value:
            yield lead + name, value["value"]
            yield from ((f"{lead}{name}_{end}", value.get(end)) for end in ("low", "high", "basis"))
        elif isinstance(value, dict):
            yield from _flatten(value, f"{lead}{name}.")
        elif not isinstance(value, list):
            yield lead + name, value


class Result(dict[str, Any]):
    """What --json writes."""

    @property
    def passed(self) -> bool:
        return bool(self["passed"])

    def rows(self, field: str | None = None) -> list[dict[str, Any]]:
        """A list of the result as flat rows: by default a sweep's points, or a run's faults."""
        items = self[field or ("points" if "points" in self else "faults")]
        return [dict(_flatten(item)) for item in items]

    def complaints(self) -> str:
        """Why it has not passed."""
        lines = [f"{c['name']}: {c['detail']}" for c in self.get("checks", []) if not c["passed"]]
        lines += (self.get("violation") or {}).get("flits", [])
        for point in self.get("points", []):
            lines += [f"{point['params']}: {unmet}" for unmet in point.get("unmet", [])]
        return "\n".join(lines)


_WARN = CFUNCTYPE(None, c_void_p, c_char_p)
_GOES_ON = CFUNCTYPE(c_int, c_void_p)
_HOOK = CFUNCTYPE(c_void_p, c_void_p, c_char_p)
_DEVICE = CFUNCTYPE(c_int, c_void_p, POINTER(PinsIn), POINTER(PinsOut))


class _Callbacks(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("context", c_void_p),
        ("warn", _WARN),
        ("goes_on", _GOES_ON),
        ("hook", _HOOK),
        ("device", _DEVICE),
    )


class _Work:
    """No exception can cross the library, so the first one ends the work and is raised after it."""

    def __init__(self, hook: Hook | None = None, device: Device | None = None) -> None:
        self._errors: list[BaseException] = []
        self._warnings: list[str] = []
        self._answer = ctypes.create_string_buffer(0)
        self._callbacks = _Callbacks(
            ctypes.sizeof(_Callbacks),
            warn=_WARN(lambda _, text: self._warnings.append(text.decode(errors="replace"))),
            goes_on=_GOES_ON(lambda _: not self._errors),
        )
        if hook is not None:
            self._callbacks.hook = _HOOK(lambda _, event: self._ask(hook, event))
        if device is not None:
            self._callbacks.device = _DEVICE(lambda _, i, o: self._step(device, i[0], o[0]))

    def _ask(self, hook: Hook, event: bytes) -> int | None:
        try:
            if self._errors or (answer := hook(json.loads(event))) is None:
                return None
            self._answer = ctypes.create_string_buffer(as_json(answer))
            return ctypes.addressof(self._answer)
        except BaseException as error:
            self._errors.append(error)
            return None

    def _step(self, device: Device, inputs: PinsIn, outputs: PinsOut) -> int:
        try:
            device(inputs, outputs)
        except BaseException as error:
            self._errors.append(error)
        return len(self._errors)

    @contextmanager
    def _keeping_interrupts(self) -> Iterator[None]:
        """Ctrl-C would be raised on entering a callback, where ctypes drops it."""
        handler = signal.getsignal(signal.SIGINT)
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or handler is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, lambda *_: self._errors.append(KeyboardInterrupt()))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)

    def do(self, name: str, scenario: Scenario, *values: int) -> Result:
        opened, text = scenario.open(), c_char_p()
        with self._keeping_interrupts():
            call(name, opened.pointer, ctypes.byref(self._callbacks), *values, ctypes.byref(text))
        document = text.value or b""
        library.faultline_json_free(text)
        for warning in self._warnings:
            warnings.warn(warning, ScenarioWarning, stacklevel=3)
        if self._errors:
            raise self._errors[0]
        return Result(json.loads(document))


def run(
    scenario: Source,
    changes: Changes | None = None,
    *,
    hook: Hook | None = None,
    device: Device | None = None,
) -> Result:
    """Does `faultline run`. `changes` has values by key path, as --set gives them."""
    return _Work(hook, device).do("run", Scenario.of(scenario).changed(changes))


def sweep(scenario: Source, changes: Changes | None = None, *, threads: int = 0) -> Result:
    """Does `faultline sweep`, by default on all cores."""
    return _Work().do("sweep", Scenario.of(scenario).changed(changes), threads)
