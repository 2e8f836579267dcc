#!/usr/bin/env python3
"""Prints the processor time and peak memory of `callboard level` on maps of two sizes, and on files that it must refuse.

    python3 bench/import.py [BINARY]      builds the tool in release unless a binary is given

Every run has 512 MiB of address space. It needs Linux and GNU time.
"""

import base64
import json
import resource
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

CAP = 512 << 20
SHEET = '<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="a.png" width="64" height="64"/></tileset>'


def tmx(content, width=1, height=1):
    return f'<map width="{width}" height="{height}" tilewidth="16" tileheight="16">{SHEET}{content}</map>'


def packed(width, height, piece, count):
    packer = zlib.compressobj()
    data = b"".join(packer.compress(piece) for _ in range(count)) + packer.flush()
    text = base64.b64encode(data).decode()
    return tmx(f'<layer name="solid"><data encoding="base64" compression="zlib">{text}</data></layer>', width, height)


def tiles(count):
    return packed(1000, count // 1000, b"\1\0\0\0" * 1000, count // 1000)


def objects(count):
    link = '<properties><property name="next" type="object" value="{}"/></properties>'
    each = (f'<object id="{n + 1}" type="thing" x="{n}">{link.format((n + 1) % count + 1)}</object>' for n in range(count))
    return tmx(f"<objectgroup>{''.join(each)}</objectgroup>")


def levels(count):
    layer = {
        "__identifier": "Walls", "__type": "IntGrid", "__cWid": 20, "__cHei": 20, "__gridSize": 16, "intGridCsv": [1] * 400,
        "autoLayerTiles": [{"px": [n % 20 * 16, n // 20 * 16], "src": [0, 0], "f": 0} for n in range(400)],
    }
    level = lambda n: {"identifier": f"L{n}", "worldX": n * 320, "pxWid": 320, "pxHei": 320, "layerInstances": [layer]}
    return json.dumps({"jsonVersion": "1.5.3", "defs": {}, "levels": [level(n) for n in range(count)]})


CASES = [
    ("Tiled, 100,000 tiles", 0, lambda: tiles(100_000)),
    ("Tiled, 1,000,000 tiles", 0, lambda: tiles(1_000_000)),
    ("Tiled, 5,000 linked objects", 0, lambda: objects(5_000)),
    ("Tiled, 50,000 linked objects", 0, lambda: objects(50_000)),
    ("LDtk, 100 levels of 400 cells and tiles", 0, lambda: levels(100)),
    ("LDtk, 1,000 such levels", 0, lambda: levels(1000)),
    ("1 GiB of zlib in a layer of 10 by 10", 1, lambda: packed(10, 10, bytes(1 << 20), 1024)),
    ("A full layer of 8,000 by 8,000", 1, lambda: packed(8000, 8000, b"\1\0\0\0" * 8000, 8000)),
    ("A declared size of 2,000,000,000 squared", 1, lambda: packed(2_000_000_000, 2_000_000_000, bytes(4), 1)),
    ("A template that is its own template", 1, lambda: tmx('<objectgroup><object template="self.tx"/></objectgroup>')),
]


def build():
    root = Path(__file__).parent.parent
    features = ["--no-default-features", "--features", "cli,import"]
    subprocess.run(["cargo", "build", "--release", "-p", "callboard", *features], cwd=root, check=True)
    return root / "target/release/callboard"


def measure(tool, file, expected):
    cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(["time", "-f", "%M", tool, "level", file, "--json"], capture_output=True, text=True, preexec_fn=cap)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if run.returncode != expected:
        sys.exit(f"it exited with {run.returncode}, not {expected}:\n{run.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, int(run.stderr.split()[-1])


tool = sys.argv[1] if len(sys.argv) > 1 else build()
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "level")
    Path(folder, "self.tx").write_text('<template><object template="self.tx"/></template>')
    print("| File | Result | Time | Memory |\n|---|---|---|---|")
    for name, expected, make in CASES:
        file.write_text(make())
        seconds, kibibytes = min(measure(tool, file, expected) for _ in range(3))
        print(f"| {name} | {'refused' if expected else 'loaded'} | {seconds * 1000:.0f} ms | {kibibytes / 1024:.0f} MiB |")
