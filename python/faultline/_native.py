"""The functions of faultline/c.h, with their statuses turned into exceptions."""

import ctypes
import operator
import threading
import weakref
from ctypes import c_char_p, c_int, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class ScenarioError(ValueError):
    """Its text is "file:line:column: what is wrong, and what would be right"."""


library = ctypes.CDLL(str(Path(__file__).with_name("libfaultline.so")))
library.faultline_last_error.restype = c_char_p
library.faultline_version.restype = c_char_p

_ARGUMENTS: dict[str, list[Any]] = {
    "rs_new": [c_int] * 5 + [c_void_p],
    "rs_encode": [c_void_p, c_void_p, c_int64],
    "rs_decode": [c_void_p, c_void_p, c_int64, c_void_p],
    "crc_new": [c_int, c_uint64, c_uint64, c_int, c_int, c_void_p],
    "crc_of": [c_void_p, c_void_p, c_int64, c_int64, c_void_p],
    "scenario_from_text": [c_char_p, c_void_p],
    "scenario_from_file": [c_char_p, c_void_p],
    "scenario_set": [c_void_p, c_char_p, c_char_p],
    "channel_new": [c_void_p, c_int, c_void_p],
    "channel_damage": [c_void_p, c_void_p, c_int64, c_int, c_void_p],
    "port_new": [c_void_p] * 2,
    "port_sizes": [c_void_p] * 3,
    "port_send": [c_void_p, c_int, c_void_p, c_void_p, c_void_p],
    "port_receive": [c_void_p, c_void_p, c_int],
    "port_deliver": [c_void_p] * 3,
    "port_status": [c_void_p] * 5,
    "port_restart": [c_void_p] + [c_int64] * 3,
    "run": [c_void_p] * 3,
    "sweep": [c_void_p, c_void_p, c_int, c_void_p],
}
_ERRORS = {1: ValueError, 2: ScenarioError}


def version() -> str:
    return str(library.faultline_version().decode())


def _argument(kind: Any, value: Any) -> Any:
    """ctypes would cut a number that is too large, or a text at a NUL, in silence."""
    if kind is c_char_p and b"\0" in value:
        raise ValueError("a text must not hold a NUL character")
    if kind in (c_int, c_int64, c_uint64) and kind(operator.index(value)).value != value:
        raise ValueError(f"{value} is out of range")
    return kind(value) if isinstance(value, int) else value


def call(name: str, *values: Any) -> None:
    kinds = _ARGUMENTS[name]
    function = getattr(library, f"faultline_{name}")
    function.argtypes = kinds
    if status := function(*(_argument(*pair) for pair in zip(kinds, values, strict=True))):
        text = library.faultline_last_error().decode(errors="replace")
        raise _ERRORS.get(status, RuntimeError)(text)


class Handle:
    """An object of the library. It is freed with this, and serves one thread at a time."""

    def __init__(self, maker: str, *values: Any) -> None:
        self.pointer = c_void_p()
        self._lock = threading.Lock()
        call(maker, *values, ctypes.byref(self.pointer))
        free = getattr(library, f"faultline_{maker.split('_')[0]}_free")
        weakref.finalize(self, free, self.pointer)

    def call(self, name: str, *values: Any) -> None:
        with self._lock:
            call(name, self.pointer, *values)
