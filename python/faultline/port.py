"""The model's port, for a bench that keeps its own time."""

from ctypes import byref, c_int, c_int64, create_string_buffer
from typing import NamedTuple

from ._native import Handle
from .scenario import Scenario, Source


class PortStatus(NamedTuple):
    """Flits count from 0, and never wrap."""

    oldest: int
    next: int
    expected: int
    wants_retraining: bool


def _check_size(given: bytes, size: int, what: str) -> bytes:
    if len(bytes(given)) != size:
        raise ValueError(f"a {what} has {size} bytes, and this has {len(bytes(given))}")
    return bytes(given)


class Port:
    """Each `send` is one flit slot of its time."""

    def __init__(self, scenario: Source) -> None:
        opened = Scenario.of(scenario).open()
        self._handle = Handle("port_new", opened.pointer)
        flit, payload = c_int(), c_int()
        self._handle.call("port_sizes", byref(flit), byref(payload))
        self._flit_bytes, self._payload_bytes = flit.value, payload.value

    @property
    def flit_bytes(self) -> int:
        return self._flit_bytes

    @property
    def payload_bytes(self) -> int:
        return self._payload_bytes

    def send(self, payload: bytes | None = None) -> tuple[bytes, bool]:
        """Gives the slot's flit, and whether the payload was taken."""
        if payload is not None:
            payload = _check_size(payload, self._payload_bytes, "payload")
        flit, taken = create_string_buffer(self._flit_bytes), c_int()
        self._handle.call("port_send", payload is not None, payload, byref(taken), flit)
        return flit.raw, bool(taken)

    def receive(self, flit: bytes, flagged: bool = False) -> list[bytes]:
        """Gives the payloads that it delivers. `flagged` means that the FEC has given up."""
        self._handle.call("port_receive", _check_size(flit, self._flit_bytes, "flit"), flagged)
        payloads: list[bytes] = []
        payload, delivered = create_string_buffer(self._payload_bytes), c_int()
        while True:
            self._handle.call("port_deliver", byref(delivered), payload)
            if not delivered:
                return payloads
            payloads.append(payload.raw)

    def status(self) -> PortStatus:
        oldest, unsent, expected, wants = c_int64(), c_int64(), c_int64(), c_int()
        self._handle.call("port_status", *map(byref, (oldest, unsent, expected, wants)))
        return PortStatus(oldest.value, unsent.value, expected.value, bool(wants))

    def restart(self, peer: PortStatus) -> None:
        """Ends a retraining, with the peer's status from before it."""
        self._handle.call("port_restart", peer.oldest, peer.next, peer.expected)
