"""Measure inter-annotator agreement with Cohen's κ, and merge the labels of those who agree into a gold set."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl

from kolokat.errors import InputError, UsageError, check_range
from kolokat.evaluation.labels import CLASSES, LABELS, NONE, YES, Target, read_labels, some_rows
from kolokat.messages import Message, warn
from kolokat.tables.frames import Frame
from kolokat.tables.read import Source, source_name

MIN_KAPPA, MIN_POSITIVES = 0.6, 10
MAX_ANNOTATORS = 200
# The search for the best group is exponential at worst, so it may look at just so many.
MAX_GROUPS = 200_000


@dataclass(frozen=True, repr=False)
class Agreement:
    """What `kolokat.agree` finds. All tables are Polars frames."""

    # A line an annotator: the items with each label, and those `unlabelled`.
    counts: pl.DataFrame
    # `class`, the annotators `a` and `b`, the `items` that both labelled, `kappa`, and its `level`.
    kappa: pl.DataFrame
    # `term` and each annotator's label: where two labels differ, and where one is missing.
    disagreements: pl.DataFrame
    unlabelled: pl.DataFrame
    # The annotators behind the gold set; empty if no two agree well enough.
    chosen: tuple[str, ...]
    # `term` and `label`; None where `verdict` says why there is none.
    gold: pl.DataFrame | None
    # The `verdict` as a code with values.
    message: Message

    @property
    def verdict(self) -> str:
        """A line on whose labels made the gold set, or why none did."""
        return str(self.message)

    def __repr__(self) -> str:
        return f"<Agreement: {self.verdict}>"


def agreement_of(
    sources: Sequence[Source] | Mapping[str, Source], target: Target, *, min_kappa: float, min_positives: int
) -> Agreement:
    check_range("min_kappa", min_kappa, -1, 1, whole=False)
    check_range("min_positives", min_positives, 0)
    if not 2 <= len(sources) <= MAX_ANNOTATORS:
        raise UsageError("evaluation.annotator-count", count=len(sources), most=MAX_ANNOTATORS)
    named = dict(sources) if isinstance(sources, Mapping) else _named(sources)
    if "term" in named:
        raise UsageError("evaluation.annotator-called-term")
    table = _side_by_side(named)
    labels, names = table.drop("term"), list(named)

    used = set(pl.concat(labels.get_columns()).drop_nulls().unique())
    targets = [Target(target.classes, "negative"), *(Target((c,), "negative") for c in CLASSES if c in used)]
    kappa = pl.concat(_kappas(labels, each) for each in dict.fromkeys(targets))
    overall = {(a, b): k for a, b, k in kappa.filter(pl.col("class") == target.name)["a", "b", "kappa"].rows()}
    chosen = choose_annotators(overall, min_kappa=min_kappa)
    gold, verdict = _merged(table, chosen, target, min_positives) if chosen else (None, _no_pair(overall, min_kappa))

    counts = {"annotator": names} | {
        label: [int((column == label).sum()) for column in labels] for label in LABELS if label in used
    }
    values = pl.concat_list(pl.nth(range(1, table.width))).list.drop_nulls()
    return Agreement(
        pl.DataFrame(counts | {"unlabelled": [column.null_count() for column in labels]}),
        kappa,
        table.filter(values.list.n_unique() > 1),
        table.filter(values.list.len() < len(names)),
        chosen,
        gold,
        verdict,
    )


def _named(sources: Sequence[Source]) -> dict[str, Source]:
    """Name annotators after their files, or after the files' paths where names repeat."""
    paths = [f"annotator {k}" if isinstance(s, Frame) else source_name(s) for k, s in enumerate(sources, 1)]
    same = Counter(Path(path).resolve() for path in paths).most_common(1)[0]
    if same[1] > 1:
        raise UsageError("evaluation.file-twice", name=same[0])
    stems = [Path(path).stem for path in paths]
    return dict(zip(stems if len({*stems, "term"}) > len(stems) else paths, sources, strict=True))


def _side_by_side(sources: Mapping[str, Source]) -> pl.DataFrame:
    """Join the annotators' tables on their terms, with one column of labels each."""
    tables = {name: read_labels(source) for name, source in sources.items()}
    for name, table in tables.items():
        if "label" not in table.columns or not table["label"].count():
            raise InputError("evaluation.no-labels", name=source_name(sources[name]))
    terms = pl.concat(table["key", "term"] for table in tables.values()).unique(
        "key", keep="first", maintain_order=True
    )
    columns = []
    for name, table in tables.items():
        file = source_name(sources[name])
        if table["label"].has_nulls():
            blank = some_rows(table.filter(pl.col("label").is_null()))
            warn("evaluation.blank-labels", name=file, rows=blank)
        if lacking := len(terms) - len(table):
            warn("evaluation.lacking-items", name=file, count=lacking)
        columns.append(terms.join(table, on="key", how="left", maintain_order="left")["label"].alias(name))
    return pl.DataFrame([terms["term"], *columns])


def _kappas(labels: pl.DataFrame, target: Target) -> pl.DataFrame:
    """Compute Cohen's κ of each pair on the items that both labelled. It is null if both gave just one answer."""
    verdicts = labels.select(target.verdict(pl.nth(k)).alias(str(k)) for k in range(labels.width))
    yes, no = (verdicts.select(pl.all().eq_missing(value)).to_numpy().astype(np.float64) for value in (True, False))
    a, b = np.triu_indices(labels.width, 1)
    both, only_a, only_b, neither = ((x.T @ y)[a, b] for x in (yes, no) for y in (yes, no))
    # One quotient of whole numbers, so a κ of exactly 0.6 reaches that limit.
    spread = (both + only_a) * (only_a + neither) + (both + only_b) * (only_b + neither)
    kappa = 2 * (both * neither - only_a * only_b) / np.where(spread > 0, spread, np.nan)
    names, value = pl.Series(labels.columns), pl.col("kappa")
    level = pl.when(value < 0.4).then(pl.lit("low")).when(value <= 0.75).then(pl.lit("moderate"))
    return pl.DataFrame(
        {
            "class": [target.name] * len(a),
            "a": names.gather(a),
            "b": names.gather(b),
            "items": (both + only_a + only_b + neither).astype(np.int64),
            "kappa": pl.Series(kappa, nan_to_null=True),
        }
    ).with_columns(level=level.when(value > 0.75).then(pl.lit("high")))


def choose_annotators(
    kappa: Mapping[tuple[str, str], float | None], *, min_kappa: float = MIN_KAPPA
) -> tuple[str, ...]:
    """Find the largest group in which every pair reaches `min_kappa`; of equals, that with the highest mean κ."""
    names = list(dict.fromkeys(name for pair in kappa for name in pair))
    good = {frozenset(map(names.index, pair)): k for pair, k in kappa.items() if k is not None and k >= min_kappa}
    neighbours = [
        {other for other in range(len(names)) if frozenset((one, other)) in good} for one in range(len(names))
    ]
    best, merit = list[int](), (1, 0.0)
    for seen, group in enumerate(_maximal_cliques([], set(range(len(names))), set(), neighbours)):
        if seen > MAX_GROUPS:
            raise InputError("evaluation.many-groups", most=MAX_GROUPS)
        if len(group) >= max(merit[0], 2):
            score = len(group), fmean(good[frozenset(pair)] for pair in combinations(group, 2))
            if score > merit:
                best, merit = group, score
    return tuple(names[k] for k in sorted(best))


def _maximal_cliques(
    group: list[int], candidates: set[int], excluded: set[int], neighbours: list[set[int]]
) -> Iterator[list[int]]:
    """Yield maximal cliques by Bron–Kerbosch with a pivot. A dead end yields [], so that all work can be counted."""
    if not candidates:
        yield [] if excluded else group
        return
    pivot = max(sorted(candidates | excluded), key=lambda one: len(candidates & neighbours[one]))
    if candidates <= neighbours[pivot]:
        yield []
    for one in sorted(candidates - neighbours[pivot]):
        yield from _maximal_cliques([*group, one], candidates & neighbours[one], excluded & neighbours[one], neighbours)
        candidates, excluded = candidates - {one}, excluded | {one}


def _no_pair(kappa: Mapping[tuple[str, str], float | None], min_kappa: float) -> Message:
    known = {pair: value for pair, value in kappa.items() if value is not None}
    if not known:
        return Message("evaluation.no-shared-items")
    a, b = best = max(known, key=known.__getitem__)
    return Message("evaluation.low-kappa", least=min_kappa, a=a, b=b, kappa=known[best])


def _merged(
    table: pl.DataFrame, chosen: Sequence[str], target: Target, min_positives: int
) -> tuple[pl.DataFrame | None, Message]:
    columns = [pl.nth(table.get_column_index(name)) for name in chosen]
    positive, negative = (
        pl.all_horizontal(target.verdict(column).eq_missing(value) for column in columns) for value in (True, False)
    )
    # The class with most votes; a tie goes to the earlier class, and a plain yes yields to any.
    classes = target.classes
    votes = pl.concat_list(pl.sum_horizontal(column.eq_missing(name) for column in columns) for name in classes)
    leading = votes.list.arg_max().replace_strict(dict(enumerate(classes)), return_dtype=pl.String)
    label = pl.when(negative).then(pl.lit(NONE)).when(positive & (votes.list.max() > 0)).then(leading)
    gold = table.select("term", label=label.when(positive).then(pl.lit(YES))).drop_nulls("label")
    positives = int((gold["label"] != NONE).sum())
    if positives < min_positives:
        return None, Message("evaluation.few-positives", names=chosen, positives=positives, least=min_positives)
    counts = {"positives": positives, "negatives": len(gold) - positives, "dropped": len(table) - len(gold)}
    return gold, Message("evaluation.gold-set", names=chosen, **counts)
