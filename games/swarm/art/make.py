#!/usr/bin/env python3
"""Makes every picture of the game in ../content/images. Needs nothing but Python 3.

A picture is a function from a point, measured from its middle, to layers of (colour, opacity), lowest first.
"""

import random
import struct
import zlib
from math import atan2, cos, exp, hypot, pi, sin
from pathlib import Path

IMAGES = Path(__file__).parent.parent / "content" / "images"
WHITE, EDGE, STEEL, DARK, GOLD = 0xFFFFFF, 0xB9C4FF, 0x3B3A7A, 0x12112E, 0xFFC94A


def inside(distance):
    """How much of a pixel a shape covers, given how far outside its edge the pixel is."""
    return min(max(0.5 - distance, 0), 1)


def polygon(x, y, corners):
    """The distance outside a convex polygon whose corners run clockwise."""
    edges = zip(corners, corners[1:] + corners[:1])
    return max(((x - ax) * (by - ay) - (y - ay) * (bx - ax)) / hypot(bx - ax, by - ay) for (ax, ay), (bx, by) in edges)


def folded(x, y, sides):
    """Turns a point into the first of several equal sectors, so that what is drawn there is drawn in each."""
    angle = (atan2(y, x) + pi / sides) % (2 * pi / sides) - pi / sides
    return hypot(x, y) * cos(angle), hypot(x, y) * sin(angle)


def plate(distance, fill, edge=EDGE):
    return [(edge, inside(distance)), (fill, inside(distance + 2.2))]


def bullet(x, y):
    return [(WHITE, min(max(1.6 - hypot(x, y) / 2.6, 0), 1))]


def glow(x, y):
    return [(WHITE, max(1 - hypot(x, y) / 128, 0) ** 2.2)]


def shot(x, y):
    return [(WHITE, inside(polygon(x, y, [(20, 0), (12, 3.5), (-20, 0), (12, -3.5)])) * (x + 20) / 40)]


def ship(x, y):
    wing = polygon(x, abs(y), [(8, 4), (-17, 18), (-9, 3)])
    body = polygon(x, y, [(24, 0), (-6, 8), (-13, 0), (-6, -8)])
    return plate(wing, 0x707070, WHITE) + plate(body, 0x303030, WHITE)


def core(x, y):
    (u, v), (tooth, across), r = folded(x, y, 6), folded(x, y, 18), hypot(x, y)
    blade = polygon(u, v, [(78, 0), (52, 17), (30, 0), (52, -17)])
    teeth = polygon(tooth, across, [(45, -2), (45, 2), (37, 2), (37, -2)])
    return plate(blade, STEEL) + plate(r - 54, DARK) + [(GOLD, inside(teeth))] + plate(r - 32, 0x05040F, STEEL)


def turret(x, y):
    barrel = polygon(x, abs(y), [(36, 4), (33, 9), (10, 12), (10, 4)])
    return plate(barrel, STEEL, GOLD) + plate(folded(x, y, 6)[0] - 23, STEEL) + plate(hypot(x, y) - 16, 0x05040F, DARK)


DICE = random.Random(1)
STARS = [(DICE.uniform(-250, 250), DICE.uniform(-250, 250), DICE.uniform(0.1, 0.55)) for _ in range(60)]


def stars(x, y):
    return [(EDGE, light * exp(-hypot(x - u, y - v) ** 2 / 1.5)) for u, v, light in STARS if abs(x - u) < 4]


def pixel(layers):
    colour, alpha = [255, 255, 255], 0
    for code, opacity in layers:
        alpha += opacity * (1 - alpha)
        if opacity > 0.002:
            colour = [old + (new - old) * opacity / alpha for old, new in zip(colour, code.to_bytes(3, "big"))]
    return bytes(round(channel) for channel in [*colour, 255 * alpha])


def save(picture, width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    def row(y):
        return b"\0" + b"".join(pixel(picture(x + 0.5 - width / 2, y + 0.5 - height / 2)) for x in range(width))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(b"".join(map(row, range(height))), 9))
    (IMAGES / f"{picture.__name__}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND", b""))


for arguments in [(bullet, 8, 8), (glow, 256, 256), (shot, 40, 8), (ship, 50, 40), (core, 160, 160), (turret, 76, 56),
                  (stars, 512, 512)]:
    save(*arguments)
