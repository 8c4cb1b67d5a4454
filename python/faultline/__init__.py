"""Faultline's runs, sweeps and codecs. docs/python.md has an example of each."""

from ._native import ScenarioError, version
from .codecs import Channel, Crc, ReedSolomon
from .device import PinsIn, PinsOut
from .port import Port, PortStatus
from .runs import Answer, Event, Result, ScenarioWarning, run, sweep
from .scenario import Scenario

__version__ = version()

__all__ = [
    "Answer",
    "Channel",
    "Crc",
    "Event",
    "PinsIn",
    "PinsOut",
    "Port",
    "PortStatus",
    "ReedSolomon",
    "Result",
    "Scenario",
    "ScenarioError",
    "ScenarioWarning",
    "run",
    "sweep",
]
