"""Synthesises the game's sounds from sweeps of simple waves and from noise."""

import math
import random
import struct
import wave

RATE = 22050


def sine(phase):
    return math.sin(math.tau * phase)


def reed(phase):
    """A square wave with only its first harmonics, which is easier on the ear."""
    return sum(sine(phase * n) / n for n in (1, 3, 5))


def fade(samples, volume):
    """Rises within 4 ms and falls to nothing, so that neither end clicks."""
    count = len(samples)
    return [it * volume * min(1, at / (0.004 * RATE)) * (1 - at / count) ** 1.5 for at, it in enumerate(samples)]


def tone(shape, start, end, seconds, volume):
    count, phase, samples = int(seconds * RATE), 0, []
    for at in range(count):
        phase += start * (end / start) ** (at / count) / RATE
        samples.append(shape(phase))
    return fade(samples, volume)


def noise(brightness, seconds, volume):
    dice, level, samples = random.Random(1), 0, []
    for _ in range(int(seconds * RATE)):
        level += (dice.random() * 2 - 1 - level) * brightness
        samples.append(level)
    return fade(samples, volume / max(map(abs, samples)))


def mix(*parts):
    """Each part is its start in seconds, and its samples."""
    out = [0] * max(int(start * RATE) + len(samples) for start, samples in parts)
    for start, samples in parts:
        for at, sample in enumerate(samples, int(start * RATE)):
            out[at] += sample
    return out


def melody(semitones, spacing, ring):
    """Counted from the C above the middle one."""
    pitches = [523.25 * 2 ** (semitone / 12) for semitone in semitones]
    return mix(*((at * spacing, tone(reed, pitch, pitch, ring, 0.2)) for at, pitch in enumerate(pitches)))


SOUNDS = {
    "jump": lambda: tone(reed, 260, 620, 0.16, 0.25),
    "land": lambda: mix((0, tone(sine, 130, 55, 0.09, 0.4)), (0, noise(0.1, 0.06, 0.2))),
    "slide": lambda: noise(0.3, 0.3, 0.25),
    "coin": lambda: melody([12, 19], 0.06, 0.16),
    "star": lambda: melody([0, 4, 7, 12, 16, 19, 24], 0.05, 0.18),
    "death": lambda: mix((0, tone(reed, 420, 60, 0.55, 0.3)), (0, noise(0.4, 0.2, 0.4))),
    "finish": lambda: melody([0, 4, 7, 12, 7, 12, 16], 0.12, 0.4),
}


def save(samples, path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", round(sample * 32767)) for sample in samples))
