"""Runs a scenario from a cocotb test, with the design as gpu0.link0. It needs cocotb 2."""

from typing import Any

from cocotb.task import bridge, resume
from cocotb.triggers import FallingEdge

from . import runs
from .device import PinsIn, PinsOut
from .scenario import Changes, Source

_STROBES = ("reset", "restart", "send", "receive")
_MOST_CLOCKS_IN_A_STEP = 10_000


async def run(dut: Any, scenario: Source, changes: Changes | None = None) -> runs.Result:
    """`dut` has the pins of docs/rtl.md, and its clock is running."""

    def read(pin: Any) -> bytes:
        return int(pin.value).to_bytes(len(pin) // 8, "little")

    async def step(inputs: PinsIn, outputs: PinsOut) -> None:
        for name, *_ in PinsIn._fields_:
            value = getattr(inputs, name)
            number = value if isinstance(value, int) else int.from_bytes(value, "little")
            getattr(dut, name).value = number
        for _ in range(_MOST_CLOCKS_IN_A_STEP):
            await FallingEdge(dut.clock)
            if dut.done.value == 1:
                break
            for name in _STROBES:
                getattr(dut, name).value = 0
        else:
            raise TimeoutError("the design does not raise `done`")
        outputs.link_fault = int(dut.link_fault.value)
        if inputs.send:
            outputs.tx_taken = int(dut.tx_taken.value)
            outputs.tx_flit[:] = read(dut.tx_flit)
        if inputs.receive:
            outputs.rx_valid = int(dut.rx_valid.value)
        if inputs.receive and outputs.rx_valid:
            outputs.rx_payload[:] = read(dut.rx_payload)

    await FallingEdge(dut.clock)
    return await bridge(runs.run)(scenario, changes, device=resume(step))
