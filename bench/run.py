#!/usr/bin/env python3
"""Builds the peers, runs every case in interleaved rounds, checks checksums, prints medians."""
import argparse, collections, os, pathlib, random, re, statistics, subprocess, sys
import chart

PLAIN = ["floor", "boxed"]
LIBRARIES = ["callboard", "hecs", "bevy", "bones", "flecs", "statig", "ggrs", "parry"]
UNITS = {"tick": "ns/actor", "aged": "ns/actor", "churn": "ns/pair", "fsm": "ns/agent", "plan": "ns/actor",
         "react": "us/tick", "lookup": "ns", "snapshot": "us", "memory": "B/actor", "mixed": "ns/actor", "empty": "us/tick",
         "colliders": "us/tick", "swarm": "us", "movers": "ns/actor", "still": "us"}
# A peer's further programs, each with its workloads. One is built only if one of those is asked for.
EXTRAS = {"callboard": {"callboard_mixed": ["mixed", "mixed_10k"], "callboard_empty": ["empty"],
                        "callboard_colliders": ["colliders"], "callboard_swarm": ["swarm_tick", "swarm_rollback"],
                        "callboard_movers": ["movers", "movers_sprites", "movers_colliders"],
                        "callboard_still": ["still_tick", "still_frame", "still_restore", "still_history",
                                            "memory_history"]}}
# The programs that need a feature other than their peer's.
FEATURES = {f"callboard_{name}": "swarm" for name in ["colliders", "swarm", "movers", "still"]}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=7)
parser.add_argument("--peers", nargs="+", default=PLAIN + LIBRARIES)
parser.add_argument("--only", default="", help="regular expression over workload names")
parser.add_argument("--no-build", action="store_true")
parser.add_argument("--chart", type=lambda path: pathlib.Path(path).resolve(), help="draw an SVG in this file")
args = parser.parse_args()
os.chdir(os.path.dirname(os.path.abspath(__file__)))


def unit_of(workload):
    return UNITS[workload.split("_")[0]]


def call(program, *words):
    binary = os.path.join(os.environ.get("CARGO_TARGET_DIR", "target"), "release", program)
    return subprocess.check_output([binary, *words], text=True, timeout=60)


cases, programs = collections.defaultdict(list), {}
for peer in args.peers:
    extras = [name for name, has in EXTRAS.get(peer, {}).items() if any(re.search(args.only, w) for w in has)]
    for program in [peer, *extras]:
        if not args.no_build:
            features = ["--features", FEATURES.get(program, peer)] if peer in LIBRARIES else []
            subprocess.check_call(["cargo", "build", "--release", "--bin", program, *features])
        for workload, variant in map(str.split, call(program).splitlines()):
            if re.search(args.only, workload):
                cases[workload].append((peer, variant))
                programs[workload, peer] = program

runs, checksums, loads = collections.defaultdict(list), collections.defaultdict(dict), []
for number in range(args.rounds):
    for workload, entries in cases.items():
        if number and workload.startswith("memory"):
            continue
        loads.append(os.getloadavg()[0])
        for peer, variant in random.Random(number).sample(entries, len(entries)):
            value, checksum, *notes = call(programs[workload, peer], workload, variant).split()
            runs[workload, peer, variant].append((float(value), " ".join(notes)))
            checksums[workload].setdefault(checksum, set()).add(f"{peer}/{variant}")

print(f"{args.rounds} rounds; 1-minute load average {min(loads):.2f} to {max(loads):.2f}")
for workload, entries in cases.items():
    sums = checksums[workload]
    print(f"\n{workload} ({unit_of(workload)}; median, min, max)",
          f"checksum {next(iter(sums))}" if len(sums) == 1 else f"CHECKSUMS DIFFER {sums}")
    for peer, variant in entries:
        results = sorted(runs[workload, peer, variant])
        values = [value for value, _ in results]
        name = peer if variant == "-" else f"{peer}/{variant}"
        line = f"  {name:20}{statistics.median(values):10.2f}{values[0]:10.2f}{values[-1]:10.2f}"
        print(f"{line}  {results[len(results) // 2][1]}".rstrip())
if any(len(sums) != 1 for sums in checksums.values()):
    sys.exit("the peers did not all compute the same")
if args.chart:
    fastest = {workload: {case: min(runs[workload, *case])[0] for case in entries} for workload, entries in cases.items()}
    args.chart.write_text(chart.draw(fastest, unit_of), encoding="utf-8")
