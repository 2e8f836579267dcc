#!/usr/bin/env python3
"""Draws every picture of the game into ../assets. Needs nothing but Python 3."""

from pathlib import Path

from cast import enemies, finish, hero, pickups
from scenery import clouds, hills, mountains, sky, tiles, title, woods

for draw in (hero, enemies, finish, pickups, tiles, title, sky, clouds, mountains, hills, woods):
    draw().save(Path(__file__).parent.parent / "assets" / f"{draw.__name__}.png")
