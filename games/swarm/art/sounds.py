#!/usr/bin/env python3
"""Synthesises the game's music and sounds in ../content/sounds. Needs Python 3, and `oggenc` from vorbis-tools."""

import random
import struct
import subprocess
from math import exp, sin, tau
from pathlib import Path

SOUNDS = Path(__file__).parent.parent / "content" / "sounds"
RATE = 22050
SIXTEENTH = 0.105
# The root of each bar, in semitones from a low D, and the steps that the lead climbs over it.
ROOTS = [0, 0, -2, 1, 0, 0, 3, 1]
CLIMB = [0, 7, 12, 7, 15, 12, 7, 12, 0, 7, 13, 7, 15, 13, 12, 7]


def strike(wave, seconds, volume):
    """A wave, which is a function of time, that dies away."""
    times = (at / RATE for at in range(int(seconds * RATE)))
    return [wave(t) * volume * min(1, t / 0.003) * exp(-3 * t / seconds) * (1 - t / seconds) for t in times]


def saw(semitone, harmonics):
    pitch = 73.42 * 2 ** (semitone / 12)
    return lambda t: sum(sin(tau * pitch * n * t) / n for n in range(1, harmonics + 1))


def drop(start, speed):
    """A sine that falls from one pitch towards nothing."""
    return lambda t: sin(tau * start * (1 - exp(-speed * t)) / speed)


def rumble(brightness):
    dice, level = random.Random(1), 0

    def wave(_):
        nonlocal level
        level += (dice.random() * 2 - 1 - level) * brightness
        return level / brightness**0.5

    return wave


def hive():
    """Eight bars. What rings on past the end is added to the start, so that the loop has no seam."""
    out = [0] * round(16 * len(ROOTS) * SIXTEENTH * RATE)
    for step in range(16 * len(ROOTS)):
        root, beat = ROOTS[step // 16], step % 16
        parts = [strike(saw(root + 12 + CLIMB[beat] + 12 * (step >= 64), 3), 0.25, 0.09)]
        parts += [strike(drop(150, 14), 0.22, 0.42) if beat % 4 == 0 else strike(saw(root, 7), 0.13, 0.2)]
        parts += [strike(rumble(0.6), 0.16, 0.2)] if beat % 8 == 4 else []
        for part in parts:
            for at, sample in enumerate(part, round(step * SIXTEENTH * RATE)):
                out[at % len(out)] += sample
    return out


def shot():
    return strike(drop(1500, 18), 0.08, 0.1)


def explosion():
    return [a + b for a, b in zip(strike(rumble(0.08), 0.9, 0.45), strike(drop(110, 3), 0.9, 0.4))]


SOUNDS.mkdir(exist_ok=True)
for make in (hive, shot, explosion):
    raw = b"".join(struct.pack("<h", round(sample * 32767)) for sample in make())
    path = SOUNDS / f"{make.__name__}.ogg"
    subprocess.run(["oggenc", "-Qr", "-C1", f"-R{RATE}", "-q0", "-s1", "-o", path, "-"], input=raw, check=True)
