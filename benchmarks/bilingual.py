"""Time `kolokat terms` on a memory against eflomal's word alignment of the same units.

    python benchmarks/bilingual.py MEMORY.tmx --units 200000 --eflomal PATH/eflomal-align

eflomal is under the GPL, so install it in an environment of its own. A larger memory is made by joining two
short units at random, which keeps the vocabulary small.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

import kolokat
from kolokat.tables.tmx import write_tmx


def measured(*command: object) -> tuple[float, float]:
    """Give a command's CPU seconds and its peak memory in MB."""
    process = subprocess.Popen(list(map(str, command)))
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory")
    parser.add_argument("--units", type=int, default=0)
    parser.add_argument("--eflomal")
    options, chance = parser.parse_args(), random.Random(0)
    corpus = kolokat.read(options.memory)
    parallel = corpus.align()
    rows = parallel.units["source", "target"].rows()
    short = [row for row in rows if row[0].count(" ") < 12]
    for _ in range(options.units - len(rows)):
        rows.append(tuple(map(" ".join, zip(*chance.sample(short, 2), strict=True))))
    with tempfile.TemporaryDirectory() as name:
        folder, units = Path(name), pl.DataFrame(rows, ["source", "target"], orient="row")
        write_tmx(units.with_columns(document=pl.lit("")), folder / "a.tmx", corpus.lang, parallel.target_lang)
        ours = measured(sys.executable, "-m", "kolokat", "terms", folder / "a.tmx", "-o", folder / "a.tsv")
        print(f"{len(rows):,} units\nkolokat {ours[0]:.1f} s, {ours[1]:.0f} MB", flush=True)
        if options.eflomal:
            for side in units:
                stems = (" ".join(word[:5] for word in re.findall(r"\w+", text.lower())) for text in side)
                (folder / side.name).write_text("".join(f"{line}\n" for line in stems), encoding="utf-8")
            files = {"-s": "source", "-t": "target", "-f": "forward", "-r": "reverse"}
            theirs = measured(options.eflomal, *(each for flag in files for each in (flag, folder / files[flag])))
            print(f"eflomal {theirs[0]:.1f} s, {theirs[1]:.0f} MB: {theirs[0] / ours[0]:.1f} times as long")


if __name__ == "__main__":
    main()
