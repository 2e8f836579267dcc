#!/usr/bin/env python3
"""Makes every picture and sound of the game in ../content. Needs Python 3, and `oggenc` from vorbis-tools."""

from pathlib import Path

from cast import enemies, finish, hero, pickups
from music import dusk, save_ogg
from scenery import clouds, hills, mountains, sky, tiles, title, woods
from sounds import SOUNDS, save

CONTENT = Path(__file__).parent.parent / "content"

for draw in (hero, enemies, finish, pickups, tiles, title, sky, clouds, mountains, hills, woods):
    draw().save(CONTENT / "images" / f"{draw.__name__}.png")
for name, make in SOUNDS.items():
    save(make(), CONTENT / "sounds" / f"{name}.wav")
save_ogg(dusk(), CONTENT / "sounds" / "dusk.ogg")
