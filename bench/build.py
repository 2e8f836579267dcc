#!/usr/bin/env python3
"""Times debug builds from nothing, and a rebuild after one line of a game has changed."""
import argparse, os, pathlib, resource, shutil, subprocess, tempfile, time

ROOT = pathlib.Path(__file__).resolve().parent.parent
LIBRARIES = {
    "callboard-core": f"{{ path = '{ROOT}/crates/callboard-core' }}",
    "hecs": "'=0.11.2'",
    "bevy_ecs": "{ version = '=0.20.1', default-features = false, features = ['std'] }",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", nargs="*", default=[*LIBRARIES, "game"], help=f"of {', '.join(LIBRARIES)} and game")
cases = parser.parse_args().cases
for unknown in set(cases) - {*LIBRARIES, "game"}:
    parser.error(f"there is no case {unknown!r}")
# A project's own settings and target folder, whatever the caller's are.
environment = {name: value for name, value in os.environ.items()
               if not name.startswith(("CARGO_TARGET_DIR", "CARGO_PROFILE_", "CARGO_INCREMENTAL"))}


def cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def build(name, project, **settings):
    subprocess.check_call(["cargo", "fetch", "--quiet"], cwd=project, env=environment)
    wall, used = time.monotonic(), cpu()
    subprocess.check_call(["cargo", "build", "--quiet", "--offline"], cwd=project, env=environment | settings)
    print(f"{name:28}{time.monotonic() - wall:8.1f} s{cpu() - used:8.1f} s of CPU", flush=True)


def library(name, project):
    (project / "src").mkdir(parents=True)
    (project / "src/lib.rs").touch()
    package = "[package]\nname = 'empty'\nversion = '0.0.0'\nedition = '2024'\n"
    (project / "Cargo.toml").write_text(f"{package}[dependencies]\n{name} = {LIBRARIES[name]}\n")
    shutil.copy(ROOT / "bench/Cargo.lock", project)
    # Cargo builds a library incrementally only if it comes from a path, as ours does here.
    build(name, project, CARGO_INCREMENTAL="0")


def game(project):
    tool = ["cargo", "run", "--quiet", "-p", "callboard", "--no-default-features", "--features", "cli", "--"]
    subprocess.check_call([*tool, "new", project, "--path", ROOT], cwd=ROOT, stdout=subprocess.DEVNULL)
    shutil.copy(ROOT / "Cargo.lock", project)
    build("a new game", project)
    hero = project / "src/hero.rs"
    before = hero.read_text()
    after = before.replace("* self.speed", "* self.speed * 1.5", 1)
    assert after != before, "the new game's hero no longer has the line to change"
    hero.write_text(after)
    build("after changing one line", project)


for case in cases:
    with tempfile.TemporaryDirectory() as folder:
        project = pathlib.Path(folder, "game")
        game(project) if case == "game" else library(case, project)
