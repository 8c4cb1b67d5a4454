#!/usr/bin/env python3
"""Runs a UALink port against the model's from cocotb, under Icarus Verilog.

cocotb_bench.py [FILE.sv]
"""

import sys
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

import faultline.cocotb

HERE = Path(__file__).resolve().parent


@cocotb.test()
async def the_port_keeps_to_the_rules(dut: Any) -> None:
    Clock(dut.clock, 2, "ns").start()
    result = await faultline.cocotb.run(dut, HERE / "noisy_link.yaml")
    assert result.passed, result.complaints()
    cocotb.log.info("%d flits delivered", result["totals"]["flits_delivered"])


if __name__ == "__main__":
    runner = get_runner("icarus")
    runner.build(
        sources=sys.argv[1:] or [HERE / "ualink_port.sv"],
        hdl_toplevel="ualink_port",
        build_dir="build-cocotb",
        timescale=("1ns", "1ps"),
        always=True,
    )
    tests, failures = get_results(runner.test("cocotb_bench", hdl_toplevel="ualink_port"))
    sys.exit(0 if tests > 0 and failures == 0 else 1)
