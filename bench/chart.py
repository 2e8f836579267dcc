"""Draws the fastest rounds as an SVG: a panel for each workload, and a bar for each library."""
from xml.sax.saxutils import escape

TITLES = {"movers": "Move 100,000 actors in 2D", "tick_100k": "Tick three hooks",
          "mixed": "Tick a mixed world", "lookup": "Read by handle",
          "fsm": "State machine", "react": "React to changes", "churn": "Spawn and destroy",
          "snapshot_100k": "Snapshot and restore",
          "snapshot_scenery": "Snapshot, mostly scenery"}
NAMES = {"callboard": "callboard", "hecs": "hecs", "bevy": "bevy_ecs", "flecs": "flecs", "bones": "bones_ecs",
         "statig": "statig"}
COLUMNS, PANEL, LABEL, BAR, ROW, HEAD, MARGIN = 3, 290, 72, 160, 19, 44, 16


def figure(value):
    """Three significant digits, or a whole number."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def bars(times):
    """callboard as plain game code, and each other library at its best variant."""
    best = {}
    for (peer, variant), time in times.items():
        if peer in NAMES and (peer != "callboard" or variant == "-"):
            best[peer] = min(time, best.get(peer, time))
    return [(peer, best[peer]) for peer in NAMES if peer in best]


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}"{style}>{escape(words)}</text>'


def draw(fastest, unit_of):
    """`fastest` is by workload, then by peer and variant."""
    panels = [(workload, bars(fastest[workload])) for workload in TITLES if bars(fastest.get(workload, {}))]
    shapes, top = [], MARGIN
    for first in range(0, len(panels), COLUMNS):
        line = panels[first:first + COLUMNS]
        for column, (workload, times) in enumerate(line):
            left, longest = MARGIN + column * PANEL, max(time for _, time in times)
            shapes.append(text(left, top + 12, TITLES[workload], ' font-weight="bold" font-size="14"'))
            shapes.append(text(left, top + 28, f"{unit_of(workload)}; shorter is faster", ' fill="#59636e"'))
            for row, (peer, time) in enumerate(times):
                y, length = top + HEAD + row * ROW, max(1, BAR * time / longest)
                colour = "#d9480f" if peer == "callboard" else "#adb5bd"
                shapes.append(f'<rect x="{left + LABEL}" y="{y - 6}" width="{length:.1f}" height="14" fill="{colour}"/>')
                shapes += [text(left, y + 5, NAMES[peer]), text(left + LABEL + length + 5, y + 5, figure(time))]
        top += HEAD + ROW * max(len(times) for _, times in line) + MARGIN
    width = 2 * MARGIN + COLUMNS * PANEL
    head = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" viewBox="0 0 {width} {top}" '
            'font-family="sans-serif" font-size="12" fill="#1f2328">')
    return "\n".join([head, f'<rect width="{width}" height="{top}" fill="#fff"/>', *shapes, "</svg>", ""])
