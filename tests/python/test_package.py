"""The Python package, and through it the C API."""

import json
import os
import signal
import subprocess
import threading
import unittest
import zlib
from pathlib import Path

import numpy as np
import pandas

import faultline

SOURCE = Path(__file__).resolve().parents[2]
JOB = SOURCE / "examples/python/job.yaml"
DEAD_GPU = {"faults": [{"id": "dead", "at": "60s", "kind": "gpu_down"}]}


def program(*arguments: object) -> dict:
    command = [os.environ["FAULTLINE_PROGRAM"], *map(str, arguments), "--json", "-"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


class Codecs(unittest.TestCase):
    def test_codewords_vanish_at_the_generators_roots(self) -> None:
        words = faultline.ReedSolomon(15, 11, 4).encode(np.arange(66).reshape(2, 3, 11) % 16)
        self.assertEqual(words.shape, (2, 3, 15))
        for power in range(4):
            value = np.zeros((2, 3), int)
            for symbol in np.moveaxis(words, -1, 0):
                for _ in range(power):
                    value = (value << 1) ^ (0x13 * (value >> 3))
                value ^= symbol
            self.assertFalse(value.any())

    def test_t_errors_are_corrected_and_one_more_is_not(self) -> None:
        codec = faultline.ReedSolomon(544, 514, 10)
        messages = np.random.default_rng(1).integers(1024, size=(17, 514))
        words = codec.encode(messages)
        for errors, word in enumerate(words):
            word[:errors] ^= 5
        decoded, changed = codec.decode(words)
        self.assertEqual(changed.tolist(), [*range(16), -1])
        self.assertTrue((decoded[:16] == messages[:16]).all())

    def test_bad_arrays_and_codes_are_refused(self) -> None:
        codec = faultline.ReedSolomon(7, 3, 3)
        for message in ([1, 2], [1, 2, 8], [1, 2, 65537], [1, 2, -1], [1.0, 2.0, 3.0]):
            with self.assertRaises(ValueError):
                codec.encode(message)
        with self.assertRaises(ValueError):
            codec.encode_in_place(np.zeros((2, 14), np.uint16)[:, ::2])
        for n in (9, 2**32 + 7):
            with self.assertRaises(ValueError):
                faultline.ReedSolomon(n, 3, 3)

    def test_a_crc_is_zlibs(self) -> None:
        crc = faultline.Crc(32, 0x04C11DB7, reflected=True)
        self.assertEqual(crc.of(b"123456789"), zlib.crc32(b"123456789"))

    def test_a_channel_flips_bits_at_its_ratio(self) -> None:
        channel = faultline.Channel({"phy": {"channel": {"ber": 0.01}}})
        flipped = channel.damage(np.zeros(1_000_000, np.uint8), 1).sum()
        self.assertAlmostEqual(flipped, 10_000, delta=500)


class Ports(unittest.TestCase):
    def test_every_protocol_delivers_in_order_through_damage_and_a_restart(self) -> None:
        for protocol in ("faultline", "ualink", "pcie6", "uec_llr"):
            near, far = (faultline.Port({"link": {"protocol": protocol}}) for _ in range(2))
            payloads = [n.to_bytes(near.payload_bytes, "little") for n in range(600)]
            waiting, delivered = payloads[::-1], []
            for slot in range(3000):
                flit, taken = near.send(waiting[-1] if waiting else None)
                if taken:
                    waiting.pop()
                if slot % 97 == 0:
                    flit = flit[:20] + bytes([flit[20] ^ 1]) + flit[21:]
                delivered += far.receive(flit)
                near.receive(far.send()[0])
                if slot == 292:
                    told = far.status(), near.status()
                    near.restart(told[0])
                    far.restart(told[1])
            self.assertTrue(delivered == payloads, protocol)


class Runs(unittest.TestCase):
    def test_a_run_and_a_sweep_give_what_the_program_does(self) -> None:
        tour = SOURCE / "scenarios/link/tour.yaml"
        self.assertEqual(faultline.run(tour, {"seed": 5}), program("run", tour, "--seed", 5))
        study = SOURCE / "scenarios/studies/codes_random.yaml"
        swept = faultline.sweep(study)
        self.assertEqual(swept, program("sweep", study))
        frame = pandas.DataFrame(swept.rows())
        self.assertEqual(len(frame), len(swept["points"]))
        self.assertEqual(frame["post_fec_ber"].dtype, float)
        self.assertEqual(frame["phy.channel.ber"].dtype, float)

    def test_a_hook_changes_the_outcome(self) -> None:
        def reduce(event: faultline.Event) -> faultline.Answer:
            return {"do": "ntp"} if event["kind"] == "gpu_lost" else None

        self.assertEqual(faultline.run(JOB, DEAD_GPU, hook=reduce).rows()[0]["absorbed_by"], "tp")
        self.assertNotEqual(faultline.run(JOB, DEAD_GPU).rows()[0]["absorbed_by"], "tp")

    def test_mistakes_come_out_as_exceptions(self) -> None:
        with self.assertRaisesRegex(faultline.ScenarioError, "scenario:1:7.*lanes"):
            faultline.run(faultline.Scenario.from_text("phy: {lanes: 0}"))
        with self.assertRaises(ZeroDivisionError):
            faultline.run(JOB, DEAD_GPU, hook=lambda _: 1 / 0)
        with self.assertRaisesRegex(ValueError, "the hook's answer"):
            faultline.run(JOB, DEAD_GPU, hook=lambda _: {"do": "nothing"})
        with self.assertRaisesRegex(ValueError, "another run"):
            faultline.run(JOB, DEAD_GPU, hook=lambda _: faultline.run({}))
        with self.assertWarnsRegex(faultline.ScenarioWarning, "shorter than the round trip"):
            faultline.run({"link": {"arq": {"timeout": "50ns"}}})

    def test_a_device_that_sends_zeros_breaks_a_rule(self) -> None:
        result = faultline.run({"preset": "ualink-200"}, device=lambda inputs, outputs: None)
        self.assertEqual(result["violation"]["rule"], "F2")
        with self.assertRaisesRegex(ValueError, "ualink"):
            faultline.run({}, device=lambda inputs, outputs: None)

    def test_an_interrupt_ends_a_long_run(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            faultline.run({"duration": "24h", "phy": {"channel": {"ber": 1e-4}}})


if __name__ == "__main__":
    unittest.main()
