#!/usr/bin/env python3
"""Cuts Galmuri9.ttf, whose path is the argument, down to the letters that the game shows. Needs `fonttools`.

The font is Lee Minseo's, under the SIL Open Font License: see ../content/fonts/OFL.txt. It is in the npm package `galmuri`.
"""

import sys
from pathlib import Path

from fontTools import subset

GAME = Path(__file__).resolve().parent.parent
files = [*GAME.glob("content/translations/*.ftl"), *GAME.glob("../../crates/callboard-menu/words/*.ftl")]
letters = "".join(file.read_text(encoding="utf-8") for file in files) + "한국어"
subset.main([sys.argv[1], f"--text={letters}", "--unicodes=20-7e,a0-ff,2026,2039,203a,2190-2193", "--name-IDs=*",
             "--layout-features=", f"--output-file={GAME / 'content/fonts/default.ttf'}"])
