#!/usr/bin/env python3
"""Makes the game's pictures, clips, sounds and rooms in ../content. Needs Python 3, and `oggenc` from vorbis-tools.

Name any of `pictures`, `sounds` and `rooms` to make only those. `rooms` overwrites what has been edited in LDtk.
"""

import sys
from pathlib import Path

import audio
import cast
import things
from ldtk import save_project
from palette import CLOAKS, sheet
from tiles import tiles

CONTENT = Path(__file__).parent.parent / "content"


def pictures():
    animated = {f"hero{number}": cast.hero(cloak) for number, cloak in enumerate(CLOAKS, 1)}
    for draw in (cast.slime, cast.bat, cast.knight, cast.eye, cast.gargoyle, cast.king, cast.spikes, cast.blast, cast.beacon):
        animated[draw.__name__] = draw()
    for name, (rows, clips, slices) in animated.items():
        sheet(rows).save(CONTENT / "images" / f"{name}.png")
        (CONTENT / "images" / f"{name}.clips.ron").write_text(cast.clips_file(rows, clips, slices))
    for draw in (tiles, things.items, things.icon, things.hearts, things.props, things.small, things.puffs, things.folk,
                 things.raft, things.glow, things.vignette, things.title):
        draw().save(CONTENT / "images" / f"{draw.__name__}.png")


def sounds():
    for name, make in audio.SOUNDS.items():
        audio.save_ogg(make(), CONTENT / "sounds" / f"{name}.ogg")
    for name, score in audio.TUNES.items():
        audio.save_ogg(audio.tune(*score), CONTENT / "sounds" / f"{name}.ogg")


def rooms():
    save_project(CONTENT / "levels" / "keep.ldtk", tiles())


JOBS = {job.__name__: job for job in (pictures, sounds, rooms)}
for job in [JOBS[name] for name in sys.argv[1:] or JOBS]:
    job()
