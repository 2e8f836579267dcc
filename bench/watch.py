#!/usr/bin/env python3
"""Times `play --watch` in the tutorial's game: from saving a changed line until the new build has shown a frame.

It needs a display; without one, run it under `xvfb-run`. It changes games/tutorial/src/hero.rs, and puts that back.
"""
import argparse, os, pathlib, signal, statistics, subprocess, tempfile, time

ROOT = pathlib.Path(__file__).resolve().parent.parent
HERO = ROOT / "games/tutorial/src/hero.rs"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--saves", type=int, default=5, help="how many saves to time")
saves = parser.parse_args().saves


def wait_for(lines, wanted):
    """The time at which the game logs this."""
    for line in lines:
        if line.strip() == f"INFO {wanted}":
            return time.monotonic()
        if "ERROR" in line or line.startswith("error"):
            raise SystemExit(line)
    raise SystemExit(f"the game ended before it logged {wanted!r}")


original = HERO.read_text()
assert "* self.speed" in original, "the hero no longer has the line to change"
subprocess.check_call(["cargo", "build", "--quiet", "-p", "tutorial"], cwd=ROOT)
with tempfile.TemporaryDirectory() as folder:
    command = ["cargo", "run", "--quiet", "-p", "tutorial", "--", "play", "--watch", "--trace", "--profile", f"{folder}/p.ron"]
    with open(f"{folder}/trace", "w") as trace:
        game = subprocess.Popen(command, cwd=ROOT, stdout=trace, stderr=subprocess.PIPE, text=True)
    try:
        while os.path.getsize(f"{folder}/trace") == 0:
            if game.poll() is not None:
                raise SystemExit(game.stderr.read())
            time.sleep(0.1)
        times = []
        for nth in range(saves):
            time.sleep(1)
            HERO.write_text(original.replace("* self.speed", f"* self.speed * 1.{nth + 1}", 1))
            saved, built, playing = time.monotonic(), wait_for(game.stderr, "built"), wait_for(game.stderr, "playing again")
            times.append((built - saved, playing - built, playing - saved))
            print("save to built {:5.2f} s   built to playing {:5.2f} s   in all {:5.2f} s".format(*times[-1]), flush=True)
        print("medians       {:5.2f} s {:24.2f} s {:14.2f} s".format(*map(statistics.median, zip(*times))))
    finally:
        game.send_signal(signal.SIGTERM)
        game.wait()
        HERO.write_text(original)
