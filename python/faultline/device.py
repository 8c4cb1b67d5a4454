"""The pins of a UALink port under test, as faultline/device.h has them."""

from collections.abc import Callable
from ctypes import Structure, c_uint8, c_uint16, c_uint32, c_uint64

_FLIT = c_uint8 * 640
_PAYLOAD = c_uint8 * 628


class PinsIn(Structure):
    _fields_ = (
        ("now_ps", c_uint64),
        ("stall_timeout_ps", c_uint64),
        ("buffer_flits", c_uint32),
        ("replay_limit", c_uint32),
        ("restart_acked", c_uint16),
        ("restart_received", c_uint16),
        ("reset", c_uint8),
        ("restart", c_uint8),
        ("receive", c_uint8),
        ("rx_error", c_uint8),
        ("send", c_uint8),
        ("group_start", c_uint8),
        ("tx_valid", c_uint8),
        ("rx_flit", _FLIT),
        ("tx_payload", _PAYLOAD),
    )


class PinsOut(Structure):
    _fields_ = (
        ("tx_taken", c_uint8),
        ("rx_valid", c_uint8),
        ("link_fault", c_uint8),
        ("tx_flit", _FLIT),
        ("rx_payload", _PAYLOAD),
    )


# Does one step, and fills in the outputs. Both are valid only during the call.
Device = Callable[[PinsIn, PinsOut], None]
