"""The colours that the pictures share, and the runner's canvas."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "runner" / "art"))

from canvas import Canvas, dither, mix, rgb, sheet  # noqa: E402, F401

INK, CREAM, GOLD, AMBER, FIRE, RED, WINE = map(rgb, (0x17121F, 0xF6ECD4, 0xFFC247, 0xC98A2B, 0xFF7A2E, 0xE5484D, 0x8E2F42))
STEEL, IRON, SLATE, SKIN, VIOLET, ICE = map(rgb, (0xD5DBEA, 0x8D93AD, 0x565A78, 0xF2BE96, 0xB56BFF, 0x8FE8F2))
WOOD, OAK, BARK = map(rgb, (0xB5804A, 0x8A5A3A, 0x553425))
BLUE, NAVY, GREEN = map(rgb, (0x4F9CF5, 0x2F5FB0, 0x23805A))
SHADOW = rgb(0x0D0A12, 90)
# The light and the dark cloth of each player's hero.
CLOAKS = [tuple(map(rgb, it)) for it in ((0x5FD8D0, 0x2A8F9E), (0xF5C542, 0xB5822A), (0xF2708F, 0xB03A62), (0xE8E8F5, 0x9A9AC0))]


def dark(colour, amount=0.3):
    return mix(colour, INK, amount)


def light(colour, amount=0.3):
    return mix(colour, CREAM, amount)


def grounded(figure, x, y, radius):
    """The figure with an outline, over its shadow."""
    canvas = Canvas(figure.width, figure.height)
    canvas.oval(x, y, radius, max(2, radius * 0.4), SHADOW)
    canvas.paste(figure.outline(INK), 0, 0)
    return canvas
