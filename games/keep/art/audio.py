"""Synthesises the sounds and three tunes, with the runner's oscillators."""

import palette  # noqa: F401  It puts the runner's scripts on the path.
from music import save_ogg  # noqa: F401
from sounds import RATE, mix, noise, reed, sine, tone


def flute(phase):
    return sine(phase) + 0.25 * sine(2 * phase) + 0.1 * sine(3 * phase)


def note(shape, semitone, seconds, volume):
    """Semitones count from the D above the middle C."""
    pitch = 293.66 * 2 ** (semitone / 12)
    return tone(shape, pitch, pitch, seconds, volume)


def run(semitones, step, ring, volume=0.16):
    return mix(*[(at * step, note(flute, semitone, ring, volume)) for at, semitone in enumerate(semitones)])


SOUNDS = {
    "swing": lambda: mix((0, noise(0.35, 0.13, 0.22)), (0, tone(sine, 700, 250, 0.1, 0.05))),
    "hit": lambda: mix((0, noise(0.7, 0.07, 0.3)), (0, tone(reed, 320, 110, 0.1, 0.22))),
    "ouch": lambda: mix((0, tone(reed, 420, 120, 0.25, 0.3)), (0, noise(0.4, 0.1, 0.2))),
    "puff": lambda: mix((0, noise(0.2, 0.3, 0.3)), (0, tone(sine, 200, 700, 0.15, 0.12))),
    "splash": lambda: mix((0, noise(0.6, 0.33, 0.3)), (0.03, tone(sine, 500, 150, 0.2, 0.2))),
    "gate": lambda: mix((0, noise(0.15, 0.3, 0.3)), (0, tone(reed, 110, 70, 0.2, 0.15)), (0.1, noise(0.5, 0.1, 0.12))),
    "boom": lambda: mix((0, noise(0.07, 0.44, 0.55)), (0, tone(sine, 130, 35, 0.44, 0.4))),
    "fuse": lambda: mix(*[(0.04 * at, noise(0.95, 0.08, 0.04)) for at in range(6)]),
    "bolt": lambda: tone(reed, 900, 300, 0.18, 0.12),
    "roar": lambda: mix((0, tone(reed, 95, 55, 1.2, 0.3)), (0, tone(reed, 101, 52, 1.2, 0.25)), (0, noise(0.1, 1, 0.3))),
    "coin": lambda: run([19, 24], 0.06, 0.2),
    "heart": lambda: run([7, 12, 16], 0.05, 0.2),
    "treasure": lambda: run([0, 4, 7, 12, 16, 19, 24], 0.08, 0.5),
    "fanfare": lambda: mix((0, run([0, 0, 7, 7, 12, 16, 19, 24], 0.16, 0.9)), (1.1, run([-12, 0, 4, 7], 0, 1.6, 0.09))),
    "tick": lambda: note(flute, 12, 0.04, 0.1),
    "accept": lambda: run([12, 19], 0.05, 0.12, 0.12),
}

MINOR, MAJOR = (0, 3, 7, 12), (0, 4, 7, 12)
# Each tune is the length of an eighth, whether it has drums, and its bars: a root, a chord, and eighths. A dot holds a note.
TUNES = {
    "hearth": (0.33, False, [
        (0, MAJOR, "7 . . 4 7 12"), (-3, MINOR, "9 . . 12 . ."), (-7, MAJOR, "9 . 7 5 . 9"), (-5, MAJOR, "7 . . . . ."),
        (0, MAJOR, "7 . . 4 7 12"), (-3, MINOR, "16 . . 14 12 ."), (-5, MAJOR, "14 . 11 7 . 11"), (0, MAJOR, "12 . . . . ."),
    ]),
    "halls": (0.26, False, [
        (0, MINOR, "0 . 3 5 7 . . 5"), (0, MINOR, "7 . 10 7 5 . 3 ."), (-2, MAJOR, "2 . 5 . 10 . 9 5"), (-7, MAJOR, "9 . . . 5 . . ."),
        (0, MINOR, "0 . 3 5 7 . . 10"), (3, MAJOR, "15 . 14 10 7 . 10 ."), (-4, MAJOR, "12 . 8 . 3 . 8 7"), (-5, MAJOR, "7 . . . 11 . . ."),
        (-4, MAJOR, "15 . . 12 8 . 12 ."), (-2, MAJOR, "14 . . 10 5 . 10 ."), (3, MAJOR, "10 . 15 . 19 . 17 15"), (0, MINOR, "12 . . . . . 7 10"),
        (-7, MINOR, "12 . 8 . 5 . 8 12"), (0, MINOR, "7 . 3 . 0 . 3 7"), (-5, MAJOR, "2 . 7 . 11 . 14 11"), (0, MINOR, "12 . . . . . . ."),
    ]),
    "king": (0.17, True, [
        (0, MINOR, "12 . 12 15 . 12 18 19"), (0, MINOR, "12 . 12 15 . 12 10 7"), (1, MAJOR, "13 . 13 17 . 13 20 17"), (0, MINOR, "19 . 18 15 12 . . ."),
        (-4, MAJOR, "20 . 19 20 15 . 12 ."), (-2, MAJOR, "22 . 20 22 17 . 14 ."), (1, MAJOR, "20 . 17 . 13 . 17 20"), (-5, MAJOR, "19 . 23 . 19 14 11 7"),
    ]),
}


def tune(eighth, has_drums, bars):
    parts, start = [], 0
    for root, chord, melody in bars:
        steps = melody.split()
        for at, step in enumerate(steps):
            time = (start + at) * eighth
            parts.append((time, note(sine, root - 12 + chord[(0, 2, 3, 1, 2, 3, 1, 2)[at]], 2.5 * eighth, 0.08)))
            if has_drums or at % (len(steps) // 2) == 0:
                parts.append((time, note(reed, root - 24, eighth * (1 if has_drums else 4), 0.12)))
            if has_drums and at % 2 == 0:
                parts.append((time, noise(0.5, 0.1, 0.14) if at % 4 else tone(sine, 130, 40, 0.14, 0.32)))
            if step != ".":
                held = next(count for count, later in enumerate(steps[at + 1 :] + ["end"], 1) if later != ".")
                for delay, volume in ((0, 0.12), (1.5, 0.035)):
                    parts.append((time + delay * eighth, note(reed if has_drums else flute, int(step), (held + 1) * eighth, volume)))
        start += len(steps)
    whole, length = mix(*parts), round(start * eighth * RATE)
    # What rings on past the end is heard at the start, so that the loop has no seam.
    return mix((0, whole[:length]), (0, whole[length:]))
