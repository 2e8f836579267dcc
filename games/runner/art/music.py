"""Synthesises the game's music: eight bars in A minor, which loop."""

import struct
import subprocess

from sounds import RATE, mix, noise, reed, sine, tone

EIGHTH = 0.22
# For each bar, its chord and its tune by eighths, in semitones from the A below the middle C. A dot holds a note.
BARS = [
    ((0, 3, 7), "12 . 15 19 . 17 15 ."),
    ((-4, 0, 3), "12 . . 8 12 15 . ."),
    ((3, 7, 10), "19 . 22 19 . 17 15 ."),
    ((-2, 2, 5), "14 . . 10 14 17 . ."),
    ((0, 3, 7), "12 . 15 19 . 22 24 ."),
    ((-4, 0, 3), "20 . 19 17 . 15 12 ."),
    ((-7, -4, 0), "17 . 20 17 . 15 14 12"),
    ((-5, -1, 2), "11 . . 14 19 . . ."),
]


def note(shape, semitone, eighths, volume):
    pitch = 220 * 2 ** (semitone / 12)
    return tone(shape, pitch, pitch, eighths * EIGHTH, volume)


def bar(chord, tune):
    """Yields each part's start in eighths, and its samples."""
    steps = tune.split()
    for at, step in enumerate(steps):
        yield at, note(sine, chord[(0, 1, 2, 1)[at % 4]] + 12, 1.5, 0.07)
        if at % 2:
            yield at, noise(0.9, 0.03, 0.04)
        else:
            yield at, note(reed, chord[2 if at == 6 else 0] - 12, 1.8, 0.13)
            yield at, noise(0.5, 0.09, 0.1) if at % 4 else tone(sine, 120, 45, 0.13, 0.3)
        if step != ".":
            held = next((count for count, later in enumerate(steps[at + 1 :] + ["end"], 1) if later != "."))
            yield at, note(reed, int(step), held + 0.7, 0.11)
            yield at + 1.5, note(sine, int(step), held, 0.035)


def dusk():
    parts = [((8 * number + at) * EIGHTH, samples) for number, it in enumerate(BARS) for at, samples in bar(*it)]
    whole, length = mix(*parts), round(8 * len(BARS) * EIGHTH * RATE)
    # What rings on past the end is heard at the start, so that the loop has no seam.
    return mix((0, whole[:length]), (0, whole[length:]))


def save_ogg(samples, path):
    raw = b"".join(struct.pack("<h", round(sample * 32767)) for sample in samples)
    subprocess.run(["oggenc", "-Qr", "-C1", f"-R{RATE}", "-q0", "-s1", "-o", path, "-"], input=raw, check=True)
