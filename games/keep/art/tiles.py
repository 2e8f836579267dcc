"""The tile sheet. `TILES` lists the numbers of each kind's variants."""

import random

from palette import *

COLUMNS = 12
STONE, BRICK, CAP, GRASS, WATER = map(rgb, (0x4A4560, 0x77708F, 0x262036, 0x47774A, 0x27508C))


def plain(colour):
    tile = Canvas(16, 16)
    tile.rect(0, 0, 16, 16, colour)
    return tile


def specks(tile, dice, colour, count, width=1):
    for _ in range(count):
        tile.rect(dice.randrange(1, 15 - width), dice.randrange(1, 15), width, 1, colour)


def stone(dice, number):
    tile = plain(dark(STONE, 0.22))
    for x, y, width, height in [[(0, 0, 16, 16)], [(0, 0, 16, 8), (0, 8, 16, 8)], [(0, 0, 8, 8), (8, 0, 8, 8), (0, 8, 16, 8)]][number % 4 % 3]:
        colour = light(STONE, dice.random() * 0.05)
        tile.rect(x, y, width - 1, height - 1, colour)
        tile.rect(x, y, width - 1, 1, light(colour, 0.06))
    specks(tile, dice, dark(STONE, 0.12), 4, 2)
    if number == 7:
        tile.stamp(4, 4, ["c....", ".cc..", "...c.", "..c.c"], {"c": dark(STONE)})
    return tile


def planks(dice, number):
    tile, wood = plain(rgb(0x3A2A2E)), rgb(0x5A4140)
    for y in range(0, 16, 4):
        tile.rect(0, y, 16, 3, light(wood, dice.random() * 0.04))
        if (y // 4 + number) % 3 == 0:
            tile.rect(dice.randrange(16), y, 1, 3, dark(wood))
    return tile


def marble(dice, _):
    tile = plain(rgb(0x3E4A66))
    for corner in (0, 8):
        tile.rect(corner, corner, 8, 8, rgb(0x485674))
    specks(tile, dice, rgb(0x52607E), 2, 2)
    return tile


def slab(*_):
    tile = plain(light(BRICK, 0.1))
    tile.rect(0, 0, 16, 1, INK)
    tile.rect(0, 1, 16, 1, light(BRICK, 0.35))
    tile.rect(3, 5, 10, 8, BRICK)
    tile.rect(3, 5, 10, 1, dark(BRICK, 0.2))
    return tile


def grass(dice, number):
    tile = plain(GRASS)
    specks(tile, dice, dark(GRASS, 0.1), 6, 2)
    for _ in range(number % 3):
        tile.stamp(dice.randrange(12), dice.randrange(13), ["g.g", ".g."], {"g": light(GRASS, 0.18)})
    if number > 7:
        tile.stamp(dice.randrange(2, 11), dice.randrange(2, 11), [".p.", "pyp", ".p."], {"p": CREAM if number % 2 else rgb(0xE89AB8), "y": GOLD})
    return tile


def path(dice, _):
    tile = plain(rgb(0x7C6C58))
    for x, y in ((4, 4), (12, 3), (3, 12), (11, 11)):
        tile.oval(x + dice.random() - 0.5, y + dice.random(), 3.6, 3.1, light(rgb(0x96866C), dice.random() * 0.15))
    return tile


def carpet(*_):
    tile = plain(dark(WINE, 0.15))
    for x, y in ((2, 2), (10, 10)):
        tile.stamp(x, y, [".c.", "c.c", ".c."], {"c": light(WINE, 0.08)})
    return tile


def filled(*_):
    tile = plain(INK)
    tile.rect(1, 1, 14, 14, BARK)
    for y in (2, 6, 10):
        tile.rect(2, y, 12, 3, OAK)
    return tile


def face(dice, _):
    tile = plain(dark(BRICK, 0.5))
    for row, y in enumerate((3, 7, 11)):
        for x in range(-4 * (row % 2), 16, 8):
            colour = dark(BRICK, 0.1 * row + dice.random() * 0.1)
            tile.rect(x, y + 1, 7, 3, colour)
            tile.rect(x, y + 1, 7, 1, light(colour, 0.1))
    tile.rect(0, 0, 16, 3, light(BRICK, 0.2))
    tile.rect(0, 15, 16, 1, INK)
    return tile


def top(dice, _):
    tile = plain(CAP)
    specks(tile, dice, light(CAP, 0.04), 3, 3)
    return tile


def hedge(dice, _):
    tile, green = Canvas(16, 16), rgb(0x24553C)
    tile.rect(0, 3, 16, 13, dark(green, 0.45))
    for x, y, shade in ((4, 10, 0), (12, 10, 0), (4, 4.5, 0.07), (12, 4.5, 0.07), (8, 6, 0.13)):
        tile.oval(x, y, 4.6, 4.4, mix(green, rgb(0x9FE070), shade))
    specks(tile, dice, mix(green, rgb(0x9FE070), 0.35), 6, 2)
    return tile


def shelf(dice, _):
    tile = plain(BARK)
    tile.rect(0, 0, 16, 2, WOOD)
    for y in (3, 9):
        tile.rect(1, y, 14, 5, INK)
        for x in range(1, 15, 2):
            height = dice.choice((0, 3, 4, 4, 5))
            tile.rect(x, y + 5 - height, 2, height, dark(dice.choice((RED, AMBER, IRON, GREEN, NAVY)), 0.2))
        tile.rect(0, y + 5, 16, 1, OAK)
    return tile


def water(dice, number):
    tile = plain(WATER)
    specks(tile, dice, dark(WATER, 0.12), 3, 5)
    if number % 2:
        tile.stamp(dice.randrange(9), dice.randrange(14), [".ww...", "w..www"], {"w": mix(WATER, ICE, 0.3)})
    return tile


def strips(*boxes):
    def draw(*_):
        tile = Canvas(16, 16)
        for box in boxes:
            tile.rect(*box)
        return tile
    return draw


RIM, FOAM = light(BRICK, 0.2), mix(WATER, ICE, 0.45)
KINDS = {
    "stone": (stone, 8), "grass": (grass, 10), "path": (path, 3), "carpet": (carpet, 1), "filled": (filled, 1),
    "planks": (planks, 6), "marble": (marble, 3), "slab": (slab, 1),
    "face": (face, 4), "top": (top, 3), "hedge": (hedge, 3), "shelf": (shelf, 4), "water": (water, 6),
    "rim_up": (strips((0, 0, 16, 1, INK), (0, 1, 16, 2, RIM)), 1),
    "rim_left": (strips((0, 0, 1, 16, INK), (1, 0, 2, 16, RIM)), 1),
    "rim_right": (strips((15, 0, 1, 16, INK), (13, 0, 2, 16, RIM)), 1),
    "shadow": (strips((0, 0, 16, 3, SHADOW), (0, 3, 16, 2, rgb(0x0D0A12, 40))), 1),
    "bank_up": (strips((0, 0, 16, 4, dark(STONE, 0.5)), (0, 4, 16, 1, FOAM)), 1),
    "bank_left": (strips((0, 0, 1, 16, INK), (1, 0, 1, 16, FOAM)), 1),
    "bank_right": (strips((15, 0, 1, 16, INK), (14, 0, 1, 16, FOAM)), 1),
    "bank_down": (strips((0, 15, 16, 1, INK), (0, 14, 16, 1, FOAM)), 1),
    "rope": (strips((0, 7, 16, 1, WOOD), (0, 8, 16, 1, BARK)), 1),
    "hem_up": (strips((0, 1, 16, 1, AMBER)), 1), "hem_down": (strips((0, 14, 16, 1, AMBER)), 1),
    "hem_left": (strips((1, 0, 1, 16, AMBER)), 1), "hem_right": (strips((14, 0, 1, 16, AMBER)), 1),
}
ALL = [(name, number) for name, (_, count) in KINDS.items() for number in range(count)]
TILES = {name: [at for at, (other, _) in enumerate(ALL) if other == name] for name in KINDS}


def tiles():
    drawn = [KINDS[name][0](random.Random(f"{name}{number}"), number) for name, number in ALL]
    return sheet([drawn[at : at + COLUMNS] for at in range(0, len(drawn), COLUMNS)])
