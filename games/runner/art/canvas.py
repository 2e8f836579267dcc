"""A small pixel canvas that writes PNG files. Y points down."""

import math
import struct
import zlib

BAYER = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]


def rgb(code, alpha=255):
    return (code >> 16, code >> 8 & 255, code & 255, alpha)


def mix(a, b, t):
    return tuple(round(x + (y - x) * t) for x, y in zip(a, b))


def dither(x, y):
    """A threshold between 0 and 1 that spreads evenly over neighbouring pixels."""
    return (BAYER[y % 4][x % 4] + 0.5) / 16


class Canvas:
    def __init__(self, width, height, wrap=False):
        """With `wrap`, what leaves one side comes in at the other, so the picture repeats without a seam."""
        self.width, self.height, self.wrap = width, height, wrap
        self.pixels = {}

    def put(self, x, y, colour):
        x, y = math.floor(x), math.floor(y)
        if self.wrap:
            x %= self.width
        if 0 <= x < self.width and 0 <= y < self.height:
            self.pixels[x, y] = colour

    def fill(self, left, top, right, bottom, colour, inside):
        for y in range(math.floor(top), math.ceil(bottom) + 1):
            for x in range(math.floor(left), math.ceil(right) + 1):
                if inside(x + 0.5, y + 0.5):
                    self.put(x, y, colour)

    def rect(self, x, y, width, height, colour):
        self.fill(x, y, x + width - 1, y + height - 1, colour, lambda *_: True)

    def oval(self, cx, cy, rx, ry, colour):
        self.fill(cx - rx, cy - ry, cx + rx, cy + ry, colour,
                  lambda x, y: ((x - cx) / rx) ** 2 + ((y - cy) / ry) ** 2 <= 1)

    def stroke(self, a, b, radius, colour):
        steps = max(1, math.ceil(math.dist(a, b) * 3))
        for i in range(steps + 1):
            self.oval(a[0] + (b[0] - a[0]) * i / steps, a[1] + (b[1] - a[1]) * i / steps, radius, radius, colour)

    def polygon(self, points, colour):
        def inside(x, y):
            edges = zip(points, points[1:] + points[:1])
            return sum((ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
                       for (ax, ay), (bx, by) in edges) % 2

        xs, ys = zip(*points)
        self.fill(min(xs), min(ys), max(xs), max(ys), colour, inside)

    def stamp(self, left, top, rows, palette):
        """Draws rows of characters, each a key of `palette`; any other character is left clear."""
        for y, row in enumerate(rows):
            for x, key in enumerate(row):
                if key in palette:
                    self.put(left + x, top + y, palette[key])

    def paste(self, other, left, top):
        for (x, y), colour in other.pixels.items():
            self.put(left + x, top + y, colour)

    def outline(self, colour):
        for x, y in list(self.pixels):
            for near in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if near not in self.pixels:
                    self.put(*near, colour)
        return self

    def turned(self, quarters):
        turned = Canvas(self.width, self.height)
        for (x, y), colour in self.pixels.items():
            for _ in range(quarters):
                x, y = self.width - 1 - y, x
            turned.put(x, y, colour)
        return turned

    def save(self, path):
        def chunk(kind, data):
            return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

        rows = b"".join(b"\0" + bytes(c for x in range(self.width) for c in self.pixels.get((x, y), (0, 0, 0, 0)))
                        for y in range(self.height))
        header = struct.pack(">IIBBBBB", self.width, self.height, 8, 6, 0, 0, 0)
        path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9))
                         + chunk(b"IEND", b""))


def sheet(rows):
    """Lays out rows of equally sized frames in a grid."""
    width, height = rows[0][0].width, rows[0][0].height
    canvas = Canvas(width * max(map(len, rows)), height * len(rows))
    for y, row in enumerate(rows):
        for x, frame in enumerate(row):
            canvas.paste(frame, x * width, y * height)
    return canvas
