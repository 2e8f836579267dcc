"""The pictures that have no clips: furniture, items, the HUD and the title."""

import math
import random

from cast import flame
from palette import *
from tiles import BRICK, face

KEY = {"g": GOLD, "a": AMBER, "c": CREAM, "r": RED, "w": WINE, "l": STEEL, "i": IRON, "s": SLATE, "o": OAK, "b": BARK,
       "d": WOOD, "k": INK, "v": VIOLET, "e": ICE, "n": BLUE, "f": FIRE}
IRON_KEY = [".lll.......", "ll.ll......", "l...lllllll", "ii.ii..i.ii", ".iii...i.i."]
BOMB = ["....d...", "...ii...", ".ssssss.", "sslsssss", "slssssss", "ssssssss", "ssssssks", ".sskkks.", "..ssss.."]
# In the order of the column `icon` in content/items.csv.
ITEMS = [
    ["..gg..", ".gcgg.", "gcgaga", "gggaga", "gggaga", ".ggga.", "..aa.."],
    ["..eeee..", ".ecceen.", "eceeeenn", ".eeeenn.", "..eenn..", "...nn..."],
    [".rr.rr.", "rcrrrrr", "rrrrrrw", ".rrrrw.", "..rrw..", "...w..."],
    [".......ll", "......lli", ".....lli.", ".g..lli..", "..glli...", "..ogi....", ".oo.g....", "oo......."],
    ["c.dddd...", "ccdooo...", ".cdooo...", "..dooo...", "..doooodd", "..ooooooo", "..bbb.bbb"],
    [".a.....a.", "..a...a..", "...ggg...", "..gfffg..", ".gfcfrrg.", ".gffrrrg.", "..grrrg..", "...aaa..."],
    IRON_KEY,
    [row.replace("l", "g").replace("i", "a") for row in IRON_KEY],
    BOMB,
    ["......c...", ".....ccc..", "..llllcll.", ".lllllllis", "iiiiiiiiss", "iiiiiiiis."],
    ["..dd..", "..ll..", "..ll..", ".lrrl.", "lcrrrl", "lrrrwl", "lrrwwl", ".llll."],
    ["ggggggggg", "gcgggggga", "gcggrggga", ".gggggga.", "..ggga...", "....g....", "....g....", "..gggaa.."],
]


def centred(rows, size=16):
    canvas = Canvas(size, size)
    canvas.stamp((size - len(rows[0])) // 2, (size - len(rows)) // 2, rows, KEY)
    return canvas.outline(INK)


def items():
    return sheet([[centred(rows) for rows in ITEMS]])


def icon():
    canvas = Canvas(32, 32)
    flame(canvas, 16, 23, 7, 0)
    canvas.polygon([(5, 22), (27, 22), (22, 30), (10, 30)], AMBER)
    return canvas.outline(INK)


def hearts():
    def heart(filled):
        return centred(["".join(letter if x < filled or letter == "." else "s" for x, letter in enumerate(row)) for row in ITEMS[2]], 9)

    def head(cloak):
        canvas = Canvas(9, 9)
        canvas.stamp(1, 1, [".cccc.", "cccccc", "cddddc", "dksskd", "dssssd", ".dddd."], {"c": cloak[0], "d": cloak[1], "s": SKIN, "k": INK})
        return canvas.outline(INK)
    return sheet([[heart(0), heart(4), heart(7), head(cloak)] for cloak in CLOAKS])


def props():
    """Each frame stands on its lower half."""
    pot, crate, socket, gate, crack, crystal, sign = (Canvas(16, 32) for _ in range(7))
    clay = rgb(0xC0704A)
    pot.oval(8, 24, 6.4, 6, dark(clay))
    pot.oval(7.4, 23.2, 5.4, 5, clay)
    pot.rect(3, 24, 10, 1, light(clay, 0.5))
    pot.oval(8, 18, 4.2, 2.2, light(clay))
    pot.oval(8, 18, 2.6, 1.1, INK)

    crate.rect(1, 13, 14, 18, BARK)
    crate.rect(1, 13, 14, 10, light(WOOD, 0.15))
    crate.rect(2, 24, 12, 6, OAK)
    for y in (15, 18, 21):
        crate.rect(2, y, 12, 1, WOOD)
    crate.stroke((3, 29), (13, 25), 0.8, WOOD)

    socket.rect(0, 16, 16, 16, AMBER)
    socket.rect(1, 17, 14, 14, INK)
    socket.rect(1, 17, 14, 4, rgb(0x2C2640))

    for y in (14, 25):
        gate.rect(0, y, 16, 2, SLATE)
    for x in (1, 5, 9, 13):
        gate.rect(x, 11, 2, 20, IRON)
        gate.rect(x, 10, 1, 20, STEEL)

    def door(metal):
        canvas = Canvas(16, 32)
        canvas.rect(0, 12, 16, 20, BARK)
        for x in (1, 6, 11):
            canvas.rect(x, 13, 4, 18, OAK)
        for y in (13, 28):
            canvas.rect(0, y, 16, 2, dark(metal, 0.2))
        canvas.stamp(4, 17, [".mmmmmm.", "mmmkkmmm", "mmkkkkmm", "mmmkkmmm", "mmmkkmmm", "mmmkkmmm", ".mmmmmm."], {"m": metal, "k": INK})
        return canvas

    crack.paste(face(random.Random(1), 0), 0, 16)
    crack.stamp(2, 17, ["....kk......", ".....kc.....", "....kkc...k.", "k..kkkkc.kk.", ".kkkkkkkkkc.", "..ckkkkkcc..", "...kkkkkc...",
                        "..kkckkkk...", ".kkc..kckk..", ".kc...kc.kk.", "kc...kk...k.", ".....kc....."], {"k": INK, "c": light(BRICK, 0.5)})

    crystal.rect(3, 26, 10, 4, SLATE)
    crystal.polygon([(8, 7), (14, 17), (8, 28), (2, 17)], BLUE)
    crystal.polygon([(8, 7), (8, 28), (2, 17)], ICE)
    crystal.rect(6, 13, 1, 4, CREAM)

    sign.rect(7, 22, 2, 6, BARK)
    sign.rect(1, 13, 14, 10, WOOD)
    sign.stamp(3, 15, ["bbb.bbbb.b", "", "bb.bbb.bbb", "", "bbbb.bb"], KEY)
    return sheet([[grounded(pot, 8, 29, 7), crate.outline(INK), socket, gate.outline(INK), door(STEEL), door(GOLD), crack,
                   crystal.outline(INK), grounded(sign, 8, 28, 5)]])


def small():
    """Rows of four frames: a bomb, a bolt and a torch."""
    def bomb(moment):
        canvas = Canvas(16, 16)
        canvas.stamp(4, 3, BOMB, {**KEY, "s": RED if moment == 3 else SLATE})
        canvas.outline(INK).oval(9, 2.5, 1.2 + moment % 2, 1.2 + moment % 2, (GOLD, CREAM)[moment % 2])
        return canvas

    def bolt(moment):
        canvas = Canvas(16, 16)
        for radius, colour in ((5.5 + moment % 2, rgb(0xB56BFF, 80)), (3.8, rgb(0xFF5FD0)), (2.2 - moment % 2 / 2, CREAM)):
            canvas.oval(8, 8, radius, radius, colour)
        return canvas

    def torch(moment):
        canvas = Canvas(16, 16)
        canvas.stamp(5, 10, ["ssssss", ".kbbk.", "..bb..", "..bb.."], KEY)
        flame(canvas, 8, 9, 2.7, moment)
        return canvas
    return sheet([[draw(moment) for moment in range(4)] for draw in (bomb, bolt, torch)])


def puffs():
    """Rows of five frames: smoke, a splash and rubble."""
    def frame(colour, moment):
        canvas = Canvas(32, 32)
        for number in range(7):
            angle, reach, radius = number * math.tau / 7, 3 + 2.3 * moment + number % 2, 4.2 - 0.8 * moment
            canvas.oval(16 + math.cos(angle) * reach, 15 + math.sin(angle) * reach, radius, radius, light(colour, number % 3 * 0.2))
        return canvas
    return sheet([[frame(colour, moment) for moment in range(5)] for colour in (STEEL, ICE, WOOD)])


def folk():
    def person(robe, is_warden, bob):
        canvas = Canvas(32, 32)
        if not is_warden:
            canvas.oval(16, 16 + bob, 10, 8, OAK)
            canvas.rect(7, 8 + bob, 18, 4, RED)
        canvas.polygon([(12, 16 + bob), (20, 16 + bob), (23, 28), (9, 28)], robe)
        canvas.rect(15, 20, 2, 8, dark(robe))
        canvas.oval(16, 13 + bob, 4.6, 4.6, SKIN)
        if is_warden:
            canvas.polygon([(11, 15 + bob), (21, 15 + bob), (16, 24 + bob)], CREAM)
            canvas.stamp(11, 10 + bob, ["c........c", "c.cc..cc.c", "c........c"], KEY)
            canvas.rect(25, 9, 1, 19, OAK)
            canvas.stamp(24, 5, [".s.", "gcg", "ggg", "sss"], KEY)
        else:
            canvas.stamp(9, 7 + bob, ["....aaaaaa....", "....awwwwa....", "..aaaaaaaaaa..", "aaaaaaaaaaaaaa"], KEY)
        canvas.stamp(13, 12 + bob, [".k..k.", ".k..k."], KEY)
        return grounded(canvas, 16, 28, 8)
    return sheet([[person(robe, is_warden, bob) for bob in (0, 1)] for robe, is_warden in ((NAVY, True), (GREEN, False))])


def raft():
    canvas = Canvas(50, 50)
    for y in range(1, 49, 6):
        canvas.rect(1, y, 48, 6, BARK)
        canvas.rect(1, y, 48, 5, OAK)
        canvas.rect(2, y + 1, 46, 2, WOOD)
    for x in (7, 41):
        canvas.rect(x, 1, 2, 48, light(WOOD, 0.5))
    return canvas.outline(INK)


def glow():
    canvas = Canvas(72, 72)
    for radius, alpha in ((35, 10), (26, 20), (16, 34)):
        canvas.oval(36, 36, radius, radius, rgb(0xFFA850, alpha))
    return canvas


def vignette():
    canvas = Canvas(384, 224)
    for x in range(384):
        for y in range(224):
            canvas.put(x, y, rgb(0x0D0A1A, round(min(max(math.hypot(x / 192 - 1, y / 112 - 1) - 0.6, 0) * 110, 90))))
    return canvas


LETTERS = {
    "E": ["#####", "##...", "##...", "####.", "##...", "##...", "#####"],
    "M": ["##...##", "###.###", "#######", "##.#.##", "##...##", "##...##", "##...##"],
    "B": ["#####.", "##..##", "##..##", "#####.", "##..##", "##..##", "#####."],
    "R": ["#####.", "##..##", "##..##", "#####.", "##.##.", "##..##", "##..##"],
    "K": ["##..##", "##.##.", "####..", "###...", "####..", "##.##.", "##..##"],
    "P": ["#####.", "##..##", "##..##", "#####.", "##....", "##....", "##...."],
}


def title():
    """The keep on its cliff at night, with the game's name."""
    canvas, dice = Canvas(384, 224), random.Random(3)
    sky = list(map(rgb, (0x120E22, 0x1B1636, 0x27204C, 0x3A2A5E, 0x5A3568, 0x8A4A68)))
    for x in range(384):
        for y in range(224):
            canvas.put(x, y, sky[min(5, int((y / 165) ** 1.6 * 5 + dither(x, y)))] if y < 165 else mix(rgb(0x232A55), INK, (y - 165) / 70))
    for _ in range(70):
        canvas.put(dice.randrange(384), dice.randrange(120), mix(CREAM, sky[2], dice.random() * 0.7))
    canvas.oval(226, 46, 15, 15, CREAM)
    for x, y, radius in ((221, 42, 3), (231, 52, 2.4), (232, 40, 1.5)):
        canvas.oval(x, y, radius, radius, rgb(0xD8CCB8))
    for y in range(167, 205, 3):
        canvas.rect(218 + dice.randrange(-8, 8), y, dice.randrange(5, 16), 1, mix(CREAM, sky[2], (y - 150) / 60))
    rock = rgb(0x15101F)
    canvas.polygon([(224, 224), (240, 182), (246, 160), (256, 148), (384, 140), (384, 224)], rock)
    for left, top, width in ((258, 106, 22), (276, 122, 84), (300, 56, 32), (350, 94, 24)):
        canvas.rect(left, top, width, 150 - top, rock)
        canvas.rect(left, top, 2, 146 - top, sky[3])
        canvas.rect(left - 2, top, width + 4, 5, rock)
        for x in range(left - 2, left + width, 7):
            canvas.rect(x, top - 4, 4, 4, rock)
    for x, y in ((267, 118), (314, 76), (314, 102), (360, 108), (290, 132), (338, 132)):
        canvas.rect(x, y, 3, 6, AMBER)
    canvas.polygon([(308, 44), (324, 44), (319, 53), (313, 53)], rock)
    flame(canvas, 316, 43, 2.5, 1)
    name = Canvas(384, 224)
    for word, left, top, size in (("EMBER", 50, 22, 3), ("KEEP", 35, 49, 5)):
        for letter in word:
            for y, row in enumerate(LETTERS[letter]):
                for x in (x for x, mark in enumerate(row) if mark == "#"):
                    name.rect(left + x * size, top + y * size, size, size, mix(light(GOLD), FIRE, y / 6))
            left += (len(LETTERS[letter][0]) + 1) * size
    canvas.paste(name.outline(WINE).outline(INK), 0, 0)
    return canvas
