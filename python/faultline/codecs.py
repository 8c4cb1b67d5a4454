"""The codecs and the channel, on NumPy arrays. The last axis is one word or one message."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Handle
from .scenario import Scenario, Source

Symbols = NDArray[np.uint16]


def _whole_numbers(values: ArrayLike, kind: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    array = np.frombuffer(values, np.uint8) if isinstance(values, bytes) else np.asarray(values)
    if array.ndim == 0 or (array.size > 0 and array.dtype.kind not in "iub"):
        raise ValueError("give an array of whole numbers")
    most = np.iinfo(kind).max
    # A cast would wrap them in silence.
    if array.dtype != kind and array.size > 0 and not 0 <= array.min() <= array.max() <= most:
        raise ValueError(f"the values must be from 0 to {most}")
    return array


def _check_length(array: NDArray[Any], length: int, what: str) -> None:
    if array.shape[-1:] != (length,):
        raise ValueError(f"a {what} has {length} symbols, and the array's shape is {array.shape}")


class ReedSolomon:
    """A shortened, systematic code, highest coefficient first."""

    def __init__(
        self, n: int, k: int, symbol_bits: int, polynomial: int = 0, first_root: int = 0
    ) -> None:
        """A polynomial of 0 is the usual one for the field."""
        self._handle = Handle("rs_new", n, k, symbol_bits, polynomial, first_root)
        self._n, self._k = n, k

    def encode(self, messages: ArrayLike) -> Symbols:
        """Gives the codewords."""
        given = _whole_numbers(messages, np.uint16)
        _check_length(given, self._k, "message")
        words = np.empty((*given.shape[:-1], self._n), np.uint16)
        words[..., : self._k] = given
        self.encode_in_place(words)
        return words

    def decode(self, words: ArrayLike) -> tuple[Symbols, NDArray[np.int32]]:
        """Gives the messages, and for each the symbols changed, or -1 if it is uncorrectable."""
        corrected = np.array(_whole_numbers(words, np.uint16), np.uint16, order="C")
        return corrected[..., : self._k], self.decode_in_place(corrected)

    def encode_in_place(self, words: Symbols) -> None:
        """Fills in the parity, with no copy."""
        self._handle.call("rs_encode", *self._batch(words))

    def decode_in_place(self, words: Symbols) -> NDArray[np.int32]:
        """Corrects the words, with no copy. Gives the symbols changed, as `decode` does."""
        batch = self._batch(words)
        changed = np.empty(words.shape[:-1], np.int32)
        self._handle.call("rs_decode", *batch, changed.ctypes.data)
        return changed

    def _batch(self, words: Symbols) -> tuple[int, int]:
        if not (isinstance(words, np.ndarray) and words.dtype == np.uint16 and words.flags.carray):
            raise ValueError("to work in place, give a contiguous, writable array of uint16")
        _check_length(words, self._n, "word")
        return words.ctypes.data, words.size // self._n


class Crc:
    """A CRC by the parameters of the catalogues. The defaults are those of a flit's."""

    def __init__(
        self,
        width: int,
        polynomial: int,
        initial: int = 2**64 - 1,
        reflected: bool = False,
        inverted: bool = True,
    ) -> None:
        self._handle = Handle("crc_new", width, polynomial, initial, reflected, inverted)

    def of(self, messages: ArrayLike) -> NDArray[np.uint64]:
        given = np.ascontiguousarray(_whole_numbers(messages, np.uint8), np.uint8)
        values = np.empty(given.shape[:-1], np.uint64)
        size = given.shape[-1]
        self._handle.call("crc_of", given.ctypes.data, size, values.size, values.ctypes.data)
        return values


class Channel:
    """The background errors of one lane that leaves gpu0.link0. They are those of a run."""

    def __init__(self, scenario: Source, lane: int = 0) -> None:
        opened = Scenario.of(scenario).open()
        self._handle = Handle("channel_new", opened.pointer, lane)

    def damage(self, symbols: ArrayLike, symbol_bits: int) -> Symbols:
        """Sends them as the lane's next bits, highest bit first, and gives what arrives."""
        sent = np.array(_whole_numbers(symbols, np.uint16), np.uint16, order="C")
        flipped = ctypes.byref(ctypes.c_int64())
        self._handle.call("channel_damage", sent.ctypes.data, sent.size, symbol_bits, flipped)
        return sent
