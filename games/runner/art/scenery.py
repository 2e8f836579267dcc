"""The ground, the layers of the backdrop and the title."""

from math import cos, hypot, pi, sin
from random import Random

from canvas import Canvas, dither, mix, rgb, sheet

WIDTH, HEIGHT = 480, 270
INK = rgb(0x241430)
GRASS = [rgb(0xC8F07A), rgb(0x6CC860), rgb(0x35905A)]
SOIL, SOIL_LIT, SOIL_DARK = rgb(0x5C3448), rgb(0x7C4A54), rgb(0x42243E)


def sky():
    stops = [rgb(c) for c in (0x1E1A4A, 0x3C2A6C, 0x74408A, 0xC05C8C, 0xF58A7C, 0xFFC488, 0xFFC488)]
    c, random = Canvas(WIDTH, HEIGHT), Random(1)
    for y in range(HEIGHT):
        for x in range(WIDTH):
            from_sun = hypot(x - 340, y - 112)
            height = y / 36 + 1.7 * max(0, 1 - from_sun / 130) ** 2
            band = min(int(height * 4 + dither(x, y)) / 4, 5.99)
            colour = mix(stops[int(band)], stops[int(band) + 1], band % 1)
            c.put(x, y, rgb(0xFFF2C4) if from_sun < 25 else rgb(0xFFDCA0) if from_sun < 28 else colour)
    for _ in range(70):
        x, y = random.randrange(WIDTH), int(random.random() ** 1.6 * 80)
        c.put(x, y, mix(c.pixels[x, y], rgb(0xFFFFFF), random.uniform(0.3, 1) * (1 - y / 90)))
    return c


def clouds():
    c, random = Canvas(WIDTH, HEIGHT, wrap=True), Random(4)
    for x, y, length in ((30, 62, 80), (170, 98, 60), (270, 46, 56), (360, 84, 96)):
        puffs = [(x + length * i / 7, 3 + 7 * sin(pi * (i + 0.5) / 8) * random.uniform(0.5, 1)) for i in range(8)]
        for drop, colour in ((0, mix(rgb(0x7A4C98), rgb(0xE88CA0), y / 130)), (5, mix(rgb(0xB868A0), rgb(0xFFC0A8), y / 110))):
            for px, r in puffs:
                c.fill(px - 20, y - 20, px + 20, y, colour,
                       lambda u, v: ((u - px - drop) / 1.8) ** 2 + (v - y - drop + 1) ** 2 < r * r)
    return c


def ridge(x, waves):
    """Each wave fits a whole number of times into the width, so the ridge repeats."""
    return sum(size * sin(2 * pi * count * x / WIDTH + phase) for count, size, phase in waves)


def mountains():
    c = Canvas(WIDTH, HEIGHT, wrap=True)
    for peak, top in ((150, 122), (400, 132), (300, 140), (50, 98), (225, 108), (455, 126)):
        for x in range(peak - 170, peak + 170):
            start = top + abs(x - peak) * 0.72 + ridge(x, [(19, 1.5, 0), (43, 0.8, 1)])
            for y in range(int(start), HEIGHT):
                lit = x - peak > 4 * sin(y / 5) + (y - top) * 0.2
                snow = y < 126 + ridge(x, [(53, 2.5, 0), (31, 2, 2)])
                colour = [[0x74508E, 0x9A5E96], [0xB48CC0, 0xFFD0C4]][snow][lit]
                haze = min(1, max(0, int((y - 135) / 9 + dither(x, y)) / 9))
                c.put(x, y, mix(rgb(colour), rgb(0xE88C90), haze))
    return c


def pine(c, x, foot, height, colour, lit):
    c.rect(x - 1, foot - 4, 2, 12, colour)
    for y in range(height):
        half = 0.5 + y * 0.2 + (y % 7) * 0.42 * min(1, y / 12)
        c.rect(round(x - half), foot - height + y - 3, round(half * 2), 1, colour)
        c.put(round(x - half) + round(half * 2) - 1, foot - height + y - 3, lit)


def forest(seed, level, trees, heights, colour, lit, haze):
    c, random = Canvas(WIDTH, HEIGHT, wrap=True), Random(seed)
    waves = [(2, 8, seed), (3, 5, seed * 2), (7, 2, 0)]
    for _ in range(trees):
        x = random.randrange(WIDTH)
        pine(c, x, int(level + ridge(x, waves)) + 3, random.randrange(*heights), colour, lit)
    for x in range(WIDTH):
        for y in range(int(level + ridge(x, waves)), HEIGHT):
            c.put(x, y, mix(colour, haze, min(1, max(0, int((y - level - 4) / 7 + dither(x, y)) / 6))))
    return c


def earth(seed, grassy, side):
    """`side` is -1 or 1 for the tile at the left or right end of a stretch."""
    c, random = Canvas(16, 16), Random(seed)
    c.rect(0, 0, 16, 16, SOIL)
    for x, y in ((random.randrange(3, 7), random.randrange(3, 13)), (random.randrange(10, 14), random.randrange(3, 14))):
        width = random.uniform(1.2, 2.8)
        c.oval(x, y + 1, width, 1.4, SOIL_DARK)
        c.oval(x, y, width, 1.4, SOIL_LIT)
    if side:
        c.rect(1 if side < 0 else 13, 0, 2, 16, SOIL_DARK if side < 0 else SOIL_LIT)
    if grassy:
        for x in range(16):
            depth = 5 + round(1.3 * cos(x * pi / 4) + random.random())
            c.rect(x, 0, 1, depth + 2, SOIL_DARK)
            for colour, rows in zip(GRASS[::-1], (depth, depth - 2, 1)):
                c.rect(x, 0, 1, rows, colour)
    if side:
        c.rect(0 if side < 0 else 15, 0, 1, 16, INK)
    return c


def plank(side):
    c = Canvas(16, 16)
    for y, code in enumerate((0xFFDCA0, 0xD89858, 0xD89858, 0xB87448, 0x8A4E3C, 0x241430)):
        c.rect(0, y, 16, 1, rgb(code))
    c.rect(7, 1, 1, 4, rgb(0x8A4E3C))
    c.put(3, 2, INK)
    c.put(12, 2, INK)
    if side:
        c.rect(0 if side < 0 else 15, 0, 1, 6, INK)
        c.stamp(5, 6, ["kbbbbk", ".kbbk.", "..kk.."], {"k": INK, "b": rgb(0x8A4E3C)})
    return c


def plant(rows):
    c = Canvas(16, 16)
    c.stamp(3, 16 - len(rows), rows, {"l": GRASS[0], "g": GRASS[1], "d": GRASS[2], "w": rgb(0xE8E0FF), "y": rgb(0xFFC933)})
    return c


def tiles():
    return sheet([
        [earth(1, True, -1), earth(2, True, 0), earth(3, True, 0), earth(4, True, 1)],
        [earth(5, False, -1), earth(6, False, 0), earth(7, False, 0), earth(8, False, 1)],
        [plank(-1), plank(0), plank(0), plank(1)],
        [plant(["...l....", "l..g..l.", ".g.g.g..", ".dgdgd.."]),
         plant(["..w.....", ".wyw....", "..w...w.", "..g..wyw", "g.d...g.", ".dd..gd."]),
         plant([".l....l", ".g..l.g", "..d.gd."]),
         plant(["....l...", ".l..g...", "..g.g..l", "l.g.d.g.", ".gd.dgd."])],
    ])


LETTERS = {
    "D": ["####.", "##.##", "##.##", "##.##", "##.##", "##.##", "####."],
    "U": ["##.##", "##.##", "##.##", "##.##", "##.##", "##.##", ".###."],
    "S": [".####", "##...", "###..", ".###.", "..###", "...##", "####."],
    "K": ["##.##", "##.##", "####.", "###..", "####.", "##.##", "##.##"],
    "R": ["####.", "##.##", "##.##", "####.", "####.", "##.##", "##.##"],
    "N": ["##..##", "###.##", "######", "##.###", "##..##", "##..##", "##..##"],
    "E": ["#####", "##...", "##...", "####.", "##...", "##...", "#####"],
    " ": [".."],
}


def title():
    face, left = Canvas(272, 40), 4
    shades = [rgb(c) for c in (0xFFF8DC, 0xFFE58A, 0xFFC933, 0xFFAD3C, 0xF5812F, 0xF0604A, 0xF0405A)]
    for letter in "DUSK RUNNER":
        rows = LETTERS[letter]
        for y in range(len(rows) * 4):
            for x in range(len(rows[0]) * 4):
                if rows[y // 4][x // 4] == "#":
                    face.put(left + x + (27 - y) // 4, 3 + y, shades[y // 4])
        left += len(rows[0]) * 4 + 4
    c = Canvas(272, 40)
    for drop in (3, 2, 1):
        for x, y in face.pixels:
            c.put(x, y + drop, rgb(0x8A2458))
    c.paste(face, 0, 0)
    return c.outline(INK).outline(INK)


def hills():
    return forest(2, 196, 110, (10, 24), rgb(0x6A4484), rgb(0x94588E), rgb(0xA8628C))


def woods():
    return forest(5, 226, 34, (26, 62), rgb(0x3A2E62), rgb(0x5C4078), rgb(0x1E1838))
