"""How far annotators agree, and the gold set of those who do."""

import logging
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
from kolokat.tables.frames import Frame
from kolokat.tables.read import Source, source_name

log = logging.getLogger("kolokat")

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
    # A line on whose labels made the gold set, or why none did.
    verdict: str

    def __repr__(self) -> str:
        return f"<Agreement: {self.verdict}>"


def agreement_of(
    sources: Sequence[Source] | Mapping[str, Source], target: Target, *, min_kappa: float, min_positives: int
) -> Agreement:
    check_range("min_kappa", min_kappa, -1, 1, whole=False)
    check_range("min_positives", min_positives, 0)
    if not 2 <= len(sources) <= MAX_ANNOTATORS:
        raise UsageError(f"agree: got {len(sources)} file(s); give one for each of 2 to {MAX_ANNOTATORS} annotators")
    named = dict(sources) if isinstance(sources, Mapping) else _named(sources)
    if "term" in named:
        raise UsageError("agree: an annotator cannot be called 'term'; choose another name")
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
    """By their files' names, or by their paths where names repeat."""
    paths = [f"annotator {k}" if isinstance(s, Frame) else source_name(s) for k, s in enumerate(sources, 1)]
    same = Counter(Path(path).resolve() for path in paths).most_common(1)[0]
    if same[1] > 1:
        raise UsageError(f"{same[0]}: is given twice; name each annotator's file once")
    stems = [Path(path).stem for path in paths]
    return dict(zip(stems if len({*stems, "term"}) > len(stems) else paths, sources, strict=True))


def _side_by_side(sources: Mapping[str, Source]) -> pl.DataFrame:
    """Every term that someone has, with a column of labels for each annotator."""
    tables = {name: read_labels(source) for name, source in sources.items()}
    for name, table in tables.items():
        if "label" not in table.columns or not table["label"].count():
            raise InputError(f"{source_name(sources[name])}: has no labels; fill in a 'label' column beside 'term'")
    terms = pl.concat(table["key", "term"] for table in tables.values()).unique(
        "key", keep="first", maintain_order=True
    )
    columns = []
    for name, table in tables.items():
        file = source_name(sources[name])
        if table["label"].has_nulls():
            blank = some_rows(table.filter(pl.col("label").is_null()))
            log.warning("%s: no label in %s; these are left out, not taken as negative", file, blank)
        if lacking := len(terms) - len(table):
            log.warning("%s: lacks %s of the items that others have; they count as unlabelled", file, f"{lacking:,}")
        columns.append(terms.join(table, on="key", how="left", maintain_order="left")["label"].alias(name))
    return pl.DataFrame([terms["term"], *columns])


def _kappas(labels: pl.DataFrame, target: Target) -> pl.DataFrame:
    """Cohen's κ of every pair on the items that both labelled. It is null where both gave one answer throughout."""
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
    """The largest group in which every pair reaches `min_kappa`; of those, the one with the highest mean κ."""
    names = list(dict.fromkeys(name for pair in kappa for name in pair))
    good = {frozenset(map(names.index, pair)): k for pair, k in kappa.items() if k is not None and k >= min_kappa}
    peers = [{other for other in range(len(names)) if frozenset((one, other)) in good} for one in range(len(names))]
    best, merit = list[int](), (1, 0.0)
    for seen, group in enumerate(_maximal_groups([], set(range(len(names))), set(), peers)):
        if seen > MAX_GROUPS:
            raise InputError(f"the annotators form over {MAX_GROUPS:,} groups; give fewer files, or raise --min-kappa")
        if len(group) >= max(merit[0], 2):
            score = len(group), fmean(good[frozenset(pair)] for pair in combinations(group, 2))
            if score > merit:
                best, merit = group, score
    return tuple(names[k] for k in sorted(best))


def _maximal_groups(group: list[int], open_: set[int], done: set[int], peers: list[set[int]]) -> Iterator[list[int]]:
    """Bron and Kerbosch's search with a pivot. A dead end gives an empty group, so that all work can be counted."""
    if not open_:
        yield [] if done else group
        return
    pivot = max(sorted(open_ | done), key=lambda one: len(open_ & peers[one]))
    if open_ <= peers[pivot]:
        yield []
    for one in sorted(open_ - peers[pivot]):
        yield from _maximal_groups([*group, one], open_ & peers[one], done & peers[one], peers)
        open_, done = open_ - {one}, done | {one}


def _no_pair(kappa: Mapping[tuple[str, str], float | None], min_kappa: float) -> str:
    known = {pair: value for pair, value in kappa.items() if value is not None}
    if not known:
        return "no gold set: no two annotators share items of both kinds, positive and negative; give all one sample"
    a, b = best = max(known, key=known.__getitem__)
    return (
        f"no gold set: no pair of annotators reaches κ {min_kappa:g} (the best, {a} and {b}, have {known[best]:.4f}); "
        "settle the disagreements, or lower --min-kappa"
    )


def _merged(
    table: pl.DataFrame, chosen: Sequence[str], target: Target, min_positives: int
) -> tuple[pl.DataFrame | None, str]:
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
    positives, who = int((gold["label"] != NONE).sum()), ", ".join(chosen)
    if positives < min_positives:
        return None, (
            f"no gold set: {who} agree on only {positives} positives, and {min_positives} are needed; "
            "label more items, or lower --min-positives"
        )
    return gold, (
        f"gold set from {who}: {positives:,} positives and {len(gold) - positives:,} negatives; "
        f"{len(table) - len(gold):,} items dropped"
    )
