"""Whatever has clips. Each function gives rows of frames, its clips, and its hit boxes by frame."""

import math

from palette import *

HEADS = {
    "down": ["...cccc...", "..cccccc..", ".cccccccc.", ".cddddddc.", ".dhhhhhhd.", ".dsessesd.", ".dsessesd.", "..ssssss.."],
    "up": ["...cccc...", "..cccccc..", ".cccccccc.", ".cccccccc.", ".cccccccc.", ".dccccccd.", ".ddccccdd.", "..ddccdd.."],
    "side": ["..cccc....", ".ccccccc..", "ccccccccc.", "cccddddd..", "dccdhhhh..", ".dcdsses..", ".ddhssess.", "..ddssss.."],
}
BODIES = {
    "down": ["..dcggcd..", ".dccccccd.", ".sccccccs.", "..bbggbb..", "..dccccd.."],
    "up": ["..dddddd..", ".dccccccd.", ".sccccccs.", "..dccccd..", "..dddddd.."],
    "side": ["..dccgc...", ".ddcccc...", ".ddcscc...", ".ddbbbb...", "..dcccc..."],
}
AIMS = {"down": math.pi / 2, "up": -math.pi / 2, "side": 0}


def clip(frames, timing, **more):
    time = f"millis: {timing}" if isinstance(timing, list) else f"fps: {timing}"
    return f"(frames: {list(frames)}, {time}{''.join(f', {key}: {value}' for key, value in more.items())})"


def at(x, y, angle, reach):
    return x + math.cos(angle) * reach, y + math.sin(angle) * reach


def sword(canvas, x, y, angle, reach):
    canvas.stroke(at(x, y, angle, 7), at(x, y, angle, reach), 1, STEEL)
    canvas.stroke(at(x, y, angle - 0.3, 7), at(x, y, angle + 0.3, 7), 0.8, GOLD)


def sweep(canvas, x, y, start, end, reach, colour):
    """The trail of a blade, which thickens towards its end."""
    for step in range(120):
        angle, share = start + (end - start) * step / 119, step / 119
        canvas.stroke(at(x, y, angle, reach - 1 - 7 * share), at(x, y, angle, reach), 0.6, colour)


def hero(cloak):
    colours = {"c": cloak[0], "d": cloak[1], "s": SKIN, "e": INK, "h": OAK, "b": BARK, "g": GOLD}

    def figure(side, step=0, swing=None):
        canvas, bob = Canvas(56, 56), -(step % 2)
        for foot, x in enumerate((25, 29)):
            stride = (0, 1, 0, -1)[step] * (1, -1)[foot]
            canvas.rect(*((x + 2 * stride + (0, -1)[foot], 29) if side == "side" else (x, 29 - (stride > 0) * 2)), 2, 3, BARK)
        if swing is not None and side == "up":
            sword(canvas, 28, 25, AIMS[side] + swing, 19)
        canvas.stamp(23, 17 + bob, HEADS[side] + BODIES[side], colours)
        if swing is not None and side != "up":
            sword(canvas, 28, 25, AIMS[side] + swing, 19)
        return grounded(canvas, 28, 32, 6)

    def swinging(side, swing, trail):
        canvas = Canvas(56, 56)
        if trail:
            sweep(canvas, 28, 26, AIMS[side] + swing - trail, AIMS[side] + swing, 23, rgb(0xFFFFFF, 200 if trail > 1.2 else 110))
        canvas.paste(figure(side, swing=swing), 0, 0)
        return canvas

    fallen = Canvas(56, 56)
    fallen.stamp(23, 21, HEADS["up"] + BODIES["up"] + ["..bb..bb.."], colours)
    rows = [[figure(side, step) for step in range(4)] + [swinging(side, *it) for it in ((-1.1, 0), (0.5, 1.6), (1.1, 1))]
            for side in AIMS] + [[grounded(fallen.turned(1), 28, 32, 8)]]
    boxes = {"down": (10, 26, 46, 52), "up": (10, 2, 46, 28), "side": (27, 9, 52, 45)}
    clips, blade = {"fallen": clip([21], 1)}, {}
    for row, side in enumerate(AIMS):
        first = 7 * row
        clips[f"stand_{side}"] = clip([first], 1)
        clips[f"walk_{side}"] = clip([first + 1, first + 2, first + 3, first], 9)
        clips[f"swing_{side}"] = clip(range(first + 4, first + 7), [40, 90, 130], events=f'{{{first + 5}: "swing"}}')
        blade[first + 5] = boxes[side]
    return rows, clips, {"blade": blade}


def slime():
    def frame(wide, high, lift):
        canvas, green = Canvas(24, 32), rgb(0x9BD94A)
        y = 21 - high - lift
        canvas.oval(12, y, wide, high, dark(green, 0.3))
        canvas.oval(11.5, y - 1, wide - 1, high - 1, green)
        canvas.rect(8, y - high + 2, 2, 1, CREAM)
        for x in (11, 15):
            canvas.rect(x, y - 1, 1, 3, INK)
        return grounded(canvas, 12, 20, 7)
    shapes = [(7, 5, 0), (8, 4, 0), (5.5, 6.5, 2), (6, 6, 4), (6.5, 5.5, 2)]
    return [[frame(*it) for it in shapes]], {"rest": clip([0, 1], 4), "move": clip([2, 3, 4, 1], 9)}, {}


def bat():
    def frame(tip):
        canvas, fur = Canvas(28, 32), rgb(0x9A6AD0)
        for side in (-1, 1):
            canvas.polygon([(14, 9), (14 + 6 * side, 7 + tip / 2), (14 + 11 * side, 11 + tip), (14 + 6 * side, 12 + tip / 2), (14, 15)], dark(fur, 0.25))
            canvas.rect(13.5 + 2 * side, 7, 1, 3, fur)
        canvas.oval(14, 12, 3.6, 3.6, fur)
        canvas.stamp(12, 11, ["e..e"], {"e": GOLD})
        return grounded(canvas, 14, 21, 4)
    return [[frame(tip) for tip in (-6, -1, 4)]], {"rest": clip([0, 1, 2, 1], 7), "move": clip([0, 1, 2, 1], 16)}, {}


def knight():
    rows = ["....rrr.....", "...rrllll...", "..r.llllll..", "...llllllll.", "...ilkkkkkk.", "...ilkekkek.", "...illlkll..", "....iiiii...",
            ".lllirrrill.", ".iilrrgrrii.", ".ii.rrgrr.i.", "....kkgkk...", "....wrrrw..."]

    def frame(step, angle, whirl=None, glares=False):
        body, canvas = Canvas(64, 64), Canvas(64, 64)
        for foot, x in enumerate((29, 33)):
            body.rect(x, 33 - 2 * (step == foot + 1), 3, 4, SLATE)
        body.stamp(26, 21 - (step > 0), rows, {"l": STEEL, "i": IRON, "k": INK, "e": CREAM if glares else FIRE, "r": RED if glares else WINE, "w": WINE, "g": AMBER})
        sword(body, 33, 31, angle, 20 if whirl else 17)
        if whirl:
            sweep(canvas, 32, 32, angle - whirl, angle, 23, rgb(0xFFD0B0, 190))
        elif glares:
            canvas.fill(8, 8, 56, 56, rgb(0xE5484D, 150), lambda x, y: 21.5 < math.hypot(x - 32, y - 32) < 22.7)
        canvas.paste(grounded(body, 32, 37, 7), 0, 0)
        return canvas
    frames = [frame(0, -0.7), frame(1, -0.8), frame(2, -0.6), frame(0, -1.9, glares=True), frame(0, -2.3, glares=True),
              frame(0, 0.8, 3), frame(0, 3.9, 3), frame(0, 0.6)]
    clips = {"rest": clip([0], 1), "move": clip([1, 0, 2, 0], 7),
             "strike": clip(range(3, 8), [300, 350, 80, 80, 200], once="true", events='{5: "swing"}')}
    return [frames], clips, {"blade": {5: (16, 16, 48, 48), 6: (16, 16, 48, 48)}}


def eye():
    def frame(bob, iris, size):
        canvas = Canvas(24, 32)
        for x in (8, 12, 16):
            canvas.stroke((x, 14 + bob), (x + (x - 12) / 4 + bob, 18 + bob), 0.9, WINE)
        canvas.oval(12, 10 + bob, 6.5, 6.5, rgb(0xD9A8B0))
        canvas.oval(11.6, 9.5 + bob, 5.6, 5.6, CREAM)
        canvas.oval(12, 10.5 + bob, size, size, iris)
        canvas.rect(11, 9 + bob, 2, 3, INK)
        return grounded(canvas, 12, 22, 5)
    frames = [frame(0, VIOLET, 3), frame(1, VIOLET, 3), frame(0, RED, 4.4), frame(-1, FIRE, 4)]
    return [frames], {"rest": clip([0, 1], 3), "cast": clip([2, 3], 12)}, {}


def gargoyle():
    def frame(eyes):
        canvas = Canvas(24, 32)
        canvas.rect(5, 18, 14, 6, SLATE)
        for side in (-1, 1):
            canvas.polygon([(12, 16), (12 + 10 * side, 4), (12 + 9 * side, 17)], SLATE)
            canvas.rect(11.5 + 3 * side, 3, 1, 4, STEEL)
        canvas.oval(12, 15, 4.5, 5, dark(IRON, 0.15))
        canvas.oval(12, 9, 4.5, 4, IRON)
        canvas.stamp(9, 8, ["ee..ee", "......", "..kk.."], {"e": eyes, "k": INK})
        return canvas.outline(INK)
    return [[frame(INK), frame(VIOLET), frame(CREAM)]], {"rest": clip([0], 1), "cast": clip([1, 2], 12)}, {}


def king():
    def frame(angle, sink=0, eyes=ICE, ring=None, sway=0):
        body, canvas, robe = Canvas(104, 104), Canvas(104, 104), rgb(0x5A3A8E)
        y = 52 + sink
        body.polygon([(42, y - 16), (62, y - 16), (68 + sway, 62), (36 + sway, 62)], dark(robe))
        body.polygon([(46, y - 16), (58, y - 16), (61 + sway, 62), (43 + sway, 62)], robe)
        body.rect(51, y - 10, 2, 20 - sink, AMBER)
        body.rect(37 + sway, 60, 31, 2, CREAM)
        body.oval(52, y - 14, 14, 4.5, CREAM)
        body.oval(52, y - 21, 7.5, 7, STEEL)
        body.stamp(46, y - 24, [".kkk....kkk.", "kkeek..keekk", "kkeek..keekk", ".kkk.kk.kkk.", ".....kk.....", "............", "..k.k..k.k.."], {"k": INK, "e": eyes})
        body.stamp(44, y - 33, ["g......gg......g", "gg....gggg....gg", "ggg..gggggg..ggg", "gggggggrrggggggg", "gggggggrrggggggg", "aaaaaaaaaaaaaaaa"], {"g": GOLD, "a": AMBER, "r": RED})
        head = at(64, y - 6, angle, 21)
        body.stroke((64, y - 6), head, 1.2, OAK)
        body.stroke(at(*head, angle + 1.57, 5), at(*head, angle - 1.57, 5), 4.5, SLATE)
        body.stroke(at(*head, angle + 1.57, 4), at(*head, angle - 1.57, 4), 2.8, IRON)
        body.oval(64, y - 6, 3, 3, STEEL)
        if ring:
            inner, outer, colour = ring
            canvas.fill(0, 0, 103, 103, colour, lambda x, y: inner < math.hypot(x - 52, y - 52) < outer)
        canvas.paste(grounded(body, 52, 62, 18), 0, 0)
        return canvas
    warning = (38.5, 40, rgb(0xE5484D, 190))
    frames = [frame(0.7, 4, INK), frame(-0.9), frame(-0.8, 1, sway=2), frame(-1, 1, sway=-2), frame(-1.7, -2, RED, warning),
              frame(-2.1, -3, RED, warning), frame(0.7, 3, RED, (20, 34, rgb(0xFFE0B0, 200))), frame(0.7, 3, RED, (35, 41, rgb(0xFFB070, 170))),
              frame(0.7, 2), frame(-1.4, -1, VIOLET), frame(-1.5, -2, CREAM)]
    clips = {"sleep": clip([0], 1), "rest": clip([8], 1), "move": clip([2, 1, 3, 1], 5), "cast": clip([9, 10], 10),
             "strike": clip(range(4, 9), [400, 450, 80, 80, 100], once="true", events='{6: "boom"}')}
    return [frames], clips, {"blade": {6: (24, 24, 80, 80), 7: (24, 24, 80, 80)}}


def spikes():
    def frame(height):
        canvas = Canvas(16, 16)
        canvas.rect(1, 1, 14, 14, rgb(0x353048))
        for x, y in ((3, 6), (10, 6), (3, 13), (10, 13)):
            canvas.rect(x, y - 1, 3, 2, INK)
            canvas.stamp(x, y - height, [".s.", ".s.", ".si", "ssi", "ssi"][:height], {"s": STEEL, "i": IRON})
        return canvas
    return [[frame(0), frame(1), frame(5)]], {"stab": clip([0, 1, 2], [1500, 450, 600])}, {"points": {2: (3, 3, 13, 13)}}


def blast():
    def frame(outer, inner, colour):
        canvas = Canvas(80, 80)
        for shrink, tint in ((0, colour), (5, light(colour, 0.6))):
            canvas.fill(0, 0, 79, 79, tint, lambda x, y: inner < math.hypot(x - 40, y - 40) < outer - shrink + 2 * math.sin(9 * math.atan2(y - 40, x - 40)))
        return canvas
    frames = [frame(16, -1, GOLD), frame(28, -1, FIRE), frame(33, 14, FIRE), frame(35, 26, RED), frame(36, 33, SLATE)]
    return [frames], {"burst": clip(range(5), 12, once="true")}, {"blast": {1: (8, 8, 72, 72)}}


def flame(canvas, x, y, size, moment):
    for scale, colour in ((1, FIRE), (0.7, GOLD), (0.35, CREAM)):
        radius, lean = size * scale, math.sin(moment * math.pi / 2) * size * 0.4
        canvas.oval(x, y - radius * 0.7, radius, radius, colour)
        canvas.polygon([(x - radius * 0.9, y - radius), (x + lean, y - radius * (2.8 + 0.4 * (moment % 2))), (x + radius * 0.9, y - radius)], colour)


def beacon():
    def frame(moment):
        bowl, canvas = Canvas(128, 128), Canvas(128, 128)
        bowl.rect(52, 80, 24, 6, SLATE)
        bowl.rect(58, 74, 12, 7, IRON)
        bowl.polygon([(48, 66), (80, 66), (73, 76), (55, 76)], AMBER)
        bowl.oval(64, 66, 16, 4, GOLD)
        bowl.oval(64, 66, 13, 2.6, INK)
        bowl.rect(63, 65, 2, 2, FIRE)
        if moment is not None:
            for radius, alpha in ((62, 24), (48, 44), (32, 70)):
                canvas.oval(64, 62, radius + moment % 2, radius + moment % 2, rgb(0xFFB050, alpha))
        canvas.paste(bowl.outline(INK), 0, 0)
        if moment is not None:
            flame(canvas, 64, 63, 11, moment)
        return canvas
    return [[frame(moment) for moment in (None, 0, 1, 2, 3)]], {"cold": clip([0], 1), "lit": clip(range(1, 5), 9)}, {}


def clips_file(rows, clips, slices):
    lines = [f"(format: 1, frame: ({rows[0][0].width}, {rows[0][0].height}), columns: {len(rows[0])},", "    clips: {"]
    lines += [f'        "{name}": {text},' for name, text in clips.items()] + ["    },"]
    for name, boxes in slices.items():
        each = ", ".join(f"{frame}: (min: {box[:2]}, max: {box[2:]})" for frame, box in boxes.items())
        lines.append(f'    slices: {{"{name}": {{{each}}}}},')
    return "\n".join(lines + [")", ""])
