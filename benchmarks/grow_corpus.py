"""Make a large corpus from a small one, with a vocabulary and n-grams that keep growing.

python benchmarks/grow_corpus.py FOLDER OUT --times 10

The first part is the text itself. In each further part, every word seen once is respelt, and one in seven of the
words outside the commonest 200 gives way to another of those, drawn by frequency.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from kolokat.corpus.building import build
from kolokat.language.registry import profile
from kolokat.readers import inputs
from kolokat.runtime.executor import Executor


def grow(folder, out, times):
    contents = build(inputs.read(inputs.find(folder)), profile("none"), Executor(), line_breaks=False)
    words = contents.types.with_columns(total=pl.col("count").sum().over(pl.col("raw").str.to_lowercase()))
    movable = words.select((pl.col("total").rank("dense", descending=True) > 200) & (pl.col("raw") != ""))
    movable, chance = movable.to_series().to_numpy(), np.random.default_rng(0)
    for part in range(times):
        mark = "".join("bdfgkmnprt"[int(digit)] + "o" for digit in str(part)) if part else ""
        respelt = pl.col("raw").str.replace(r"^(\w)", "${1}" + mark)
        spellings = words.select(pl.when(pl.col("total") == 1).then(respelt).otherwise("raw")).to_series()
        (out / f"{part:03}").mkdir(parents=True)
        for shard in contents.shards:
            types = shard.types.take(shard.type_ids)
            places = np.flatnonzero(movable.take(types))
            changed = places[chance.random(len(places)) < (1 / 7 if part else 0)]
            types[changed] = types.take(chance.choice(places, len(changed)))
            text = spellings.gather(types) + shard.separators.gather(shard.separator_ids)
            stops = [*shard.document_starts[1:], len(shard)]
            for number, (start, stop) in enumerate(zip(shard.document_starts, stops, strict=True)):
                with (out / f"{part:03}" / f"{shard.first_document + number:06}.txt").open("ab") as file:
                    file.write(text[int(start) : int(stop)].str.join().item().encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--times", type=int, default=10)
    grow(**vars(parser.parse_args()))
