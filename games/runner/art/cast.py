"""The fox, its enemies and what it picks up."""

from math import cos, pi, sin

from canvas import Canvas, rgb, sheet

INK, WHITE, CREAM = rgb(0x241430), rgb(0xFFFFFF), rgb(0xFFF0D4)
FUR, FUR_LIT, FUR_DARK, PAW = rgb(0xF5812F), rgb(0xFFAD54), rgb(0xC4532B), rgb(0x5E2C38)
SCARF, SCARF_DARK = rgb(0x43E0D0), rgb(0x1E9CA8)
GOLD, GOLD_LIT, GOLD_DARK = rgb(0xFFC933), rgb(0xFFF3A6), rgb(0xD9861C)
FOX = {"o": FUR, "l": FUR_LIT, "d": FUR_DARK, "c": CREAM, "k": INK, "p": PAW, "w": WHITE}
HEAD = [
    ".p....p.......",
    ".pp...pp......",
    ".dcd..ddd.....",
    ".dcoolllld....",
    ".dooollllll...",
    "dooooooooool..",
    "doooooowkool..",
    "dooooookkooolk",
    "cdoccookkccccc",
    ".ccccccccccc..",
    "..cccccccc....",
]


def reach(start, angle, length):
    """Angles are measured from straight down, towards the way the fox faces."""
    return (start[0] + sin(angle) * length, start[1] + cos(angle) * length)


def limb(c, root, angles, length, colour):
    joint = reach(root, angles[0], length)
    end = reach(joint, angles[1], length)
    c.stroke(root, joint, 1.5, colour)
    c.stroke(joint, end, 1.2, colour)
    c.oval(end[0] + 0.4, end[1], 1.8, 1.4, PAW)


def fox(hip, neck, legs, arms, tail, flutter, head=HEAD, wind=-1.7):
    c = Canvas(40, 40)
    point = (hip[0] - 2, hip[1])
    for i, radius in enumerate([1.5, 2.2, 2.9, 3.3, 3.2, 2.7, 1.9, 1.1]):
        point = reach(point, tail - i * 0.07 + 0.25 * sin(flutter - i * 0.6), 1.6)
        c.oval(*point, radius, radius, FUR if i < 5 else CREAM)
    shoulder = (neck[0], neck[1] + 2)
    limb(c, shoulder, arms[1], 2.8, FUR_DARK)
    limb(c, hip, legs[1], 3.9, FUR_DARK)
    c.stroke(hip, shoulder, 3.4, FUR)
    c.stroke((hip[0] + 1.8, hip[1]), (shoulder[0] + 1.8, shoulder[1]), 1.7, CREAM)
    limb(c, hip, legs[0], 3.9, FUR)
    point = (neck[0] - 2, neck[1])
    for i in range(9):
        point = reach(point, wind + 0.6 * sin(flutter * 2 - i * 0.8), 1.1)
        c.oval(*point, 1.2, 1.2, SCARF if i % 4 < 3 else SCARF_DARK)
    limb(c, shoulder, arms[0], 2.8, FUR_LIT)
    c.stroke((neck[0] - 2.5, neck[1]), (neck[0] + 3, neck[1] + 0.5), 1.5, SCARF)
    c.stamp(neck[0] - 5, neck[1] - 11, head, FOX)
    return c.outline(INK)


def with_eye(*rows):
    return HEAD[:6] + [row[:6] + eye + row[9:] for row, eye in zip(HEAD[6:9], rows)] + HEAD[9:]


def run(t):
    def leg(t):
        return (0.25 + 0.95 * sin(t), 0.25 + 0.95 * sin(t) - 0.85 - 0.85 * cos(t + 0.5))

    def arm(t):
        return (-1.1 * sin(t), 1.4 - 1.1 * sin(t))

    bob = -round(1.4 * abs(sin(t)))
    return fox((19, 31 + bob), (22, 24 + bob), [leg(t), leg(t + pi)], [arm(t), arm(t + pi)], -1.5, t)


def idle(i):
    head = with_eye("ooo", "ooo", "okk") if i == 7 else HEAD
    return fox((20, 30), (20, 23 + i // 2 % 2), [(-0.25, -0.1), (0.35, 0.1)], [(-0.2, 0.3), (0.5, 0.9)], -1.6,
               i * pi / 4, head, -1.2)


def ball(quarters):
    c = Canvas(20, 20)
    c.oval(10, 10, 7.5, 7.5, FUR_DARK)
    for i in range(14):
        c.oval(*reach((10, 10), -i * 0.27, 5.6), 3, 3, FUR if i < 10 else CREAM)
    c.oval(12, 9, 3.5, 3.5, FUR_LIT)
    c.stroke((8, 10), (12, 13), 1.3, SCARF)
    c.rect(13, 8, 2, 1, INK)
    frame = Canvas(40, 40)
    frame.paste(c.turned(quarters), 10, 17)
    return frame.outline(INK)


def hero():
    beats = [0, pi / 2]
    rise = [fox((19, 29), (21, 22), [(1.5, 0), (-0.3, -0.7)], [(-0.9, -0.3), (2, 2.7)], -0.8, t, wind=-1) for t in beats]
    fall = [fox((20, 30), (21, 23), [(0.8, 0.3), (-0.2, -1)], [(-1.7, -2), (1.7, 2)], -2.1, t, wind=-2.3) for t in beats]
    slide = [fox((20, 36), (15, 35), [(1.7, 1.4), (2, 1.5)], [(-0.9, -1.3), (1.9, 2)], -1.6, t) for t in beats]
    dive = [fox((20, 30), (20, 23), [(0.1, 0), (0.5, 0)], [(-2, -2.7), (2, 2.6)], -2.5, t, wind=-2.7) for t in beats]
    hurt = with_eye("kok", "oko", "kck")
    dead = [fox((21, 31), (18, 25), [(1.7, 1), (1, 0.6)], [(-1.6, -2), (1.9, 2.3)], -1.1, 0, hurt),
            fox((21, 36), (16, 36), [(1.6, 1.5), (2.4, 1)], [(1, 1.5), (1.5, 1.5)], -1.4, 0, hurt)]
    return sheet([
        [idle(i) for i in range(8)],
        [run(i * pi / 4) for i in range(8)],
        rise + fall + [ball(i) for i in range(4)],
        slide + dive + dead,
    ])


def beetle(t):
    c = Canvas(32, 32)
    for i in range(3):
        c.stroke((12 + i * 5, 27), (12 + i * 5 + 1.6 * sin(t + i * 2), 30.5), 0.9, PAW)
    y = 26 - (sin(t) > 0.5)
    for angle in (-2.4, -3, -3.6, -4.2):
        base = [reach((17, y), angle + side, 7) for side in (-0.32, 0.32)]
        c.polygon(base + [reach((17, y), angle, 14)], CREAM)
    c.fill(7, 16, 27, 27, rgb(0xB01E4C), lambda px, py: (px - 17) ** 2 + (py - y) ** 2 < 80)
    c.oval(16, y - 3.5, 7, 4.5, rgb(0xF0405A))
    c.oval(14, y - 5.5, 2.5, 1.2, rgb(0xFF9A94))
    c.oval(8, y, 4, 3.4, rgb(0x6C3A70))
    c.stamp(5, y - 2, ["wwk", "kww", "kww"], FOX)
    return c.outline(INK)


def wasp(t):
    c = Canvas(32, 32)
    y = 16 + round(sin(t))
    lift = cos(t * 2)
    c.stroke((16, y - 3), (20 - lift * 2, y - 8 - lift * 2), 2.3, rgb(0xD5F3FF))
    c.polygon([(23, y), (29, y + 6), (21, y + 5)], CREAM)
    c.oval(18.5, y + 1, 6.5, 4.8, rgb(0xF0405A))
    for (x, py) in list(c.pixels):
        if c.pixels[x, py] == rgb(0xF0405A) and x % 4 < 2:
            c.put(x, py, rgb(0xFFD76A) if py < y + 3 else GOLD_DARK)
    c.stroke((14, y - 3), (14 - lift * 2, y - 8 - lift * 2), 1.9, WHITE)
    c.oval(9.5, y, 4.2, 4, rgb(0xF0405A))
    c.stamp(6, y - 2, ["wwk", "kww", "kww"], FOX)
    c.stamp(5, y - 7, ["c...", ".p..", "..p.", "..p."], FOX)
    return c.outline(INK)


def thorn(t):
    c = Canvas(32, 32)
    bulbs = [(16, 25, 7.5), (16 + 0.6 * sin(t), 16, 6.3), (16 + 1.2 * sin(t), 9, 4.8)]
    for x, y, radius in bulbs:
        for angle in (-2.2, -1.4, 1.4, 2.2, pi):
            base = [reach((x, y), angle + side, radius - 1.5) for side in (-0.4, 0.4)]
            c.polygon(base + [reach((x, y), angle, radius + 4.5)], CREAM)
    for x, y, radius in bulbs:
        c.oval(x, y, radius, radius * 0.9, rgb(0xB01E4C))
        c.oval(x - 0.6, y - 1.2, radius - 1.2, radius * 0.62, rgb(0xF0405A))
        c.put(x + 2, y - 2, rgb(0xFF9A94))
    c.stamp(11, 23, ["wwk.kww", "kww.kww", "kww.kww"], FOX)
    return c.outline(INK)


def bat(t):
    c = Canvas(32, 32)
    y, lift = 16 + round(sin(t)), cos(t)
    for side in (-1, 1):
        wrist, tip = (16 + side * 8, y - 3 - lift * 5), (16 + side * 15, y + 1 - lift * 8)
        c.polygon([(16, y - 2), wrist, tip, (16 + side * 10, y + 2 - lift * 3), (16 + side * 7, y + 5 - lift * 2),
                   (16, y + 4)], rgb(0xB01E4C))
        c.stroke((16, y - 2), wrist, 0.9, rgb(0xFF9A94))
        c.stroke(wrist, tip, 0.8, rgb(0xFF9A94))
        c.polygon([(16 + side * 1, y - 3), (16 + side * 4.5, y - 10), (16 + side * 5, y - 1)], rgb(0xF0405A))
    c.oval(16, y + 0.5, 5.2, 5.5, rgb(0xF0405A))
    c.stamp(12, y - 2, ["wwk.kww.", "kww.kww.", "........", ".kkkkk..", ".w...w.."], FOX)
    return c.outline(INK)


def enemies():
    return sheet([[draw(i * pi / 2) for i in range(4)] for draw in (beetle, wasp, thorn, bat)])


def coin(t):
    c = Canvas(16, 16)
    width = 1.2 + 4 * abs(cos(t))
    c.oval(8, 8, width, 5.5, GOLD_DARK)
    c.oval(7.6, 7.5, max(width - 0.7, 0.8), 4.8, GOLD)
    if width > 3:
        c.rect(7, 5, 1, 5, GOLD_LIT)
        c.rect(8, 6, 1, 5, GOLD_DARK)
    return c.outline(rgb(0x6B3420))


def star(t):
    c = Canvas(16, 16)
    for size, colour in ((1, SCARF), (0.68 + 0.14 * sin(t), WHITE)):
        c.polygon([reach((8, 8.5), pi + i * pi / 5, size * (4 if i % 2 else 8)) for i in range(10)], colour)
    return c.outline(INK)


def flag(t):
    c = Canvas(32, 64)
    for x in range(20):
        for y in range(16):
            c.put(7 + x, 6 + y + round(x / 10 * sin(t - x / 3)), WHITE if (x // 4 + y // 4) % 2 else rgb(0x3A2E62))
    c.rect(5, 4, 2, 60, CREAM)
    c.oval(6, 3.5, 2.4, 2.4, GOLD)
    return c.outline(INK)


def finish():
    return sheet([[flag(i * pi / 2) for i in range(4)]])


def pickups():
    return sheet([[coin(i * pi / 6) for i in range(6)], [star(i * pi / 3) for i in range(6)]])
