"""Samples, agreement, and measures against labels and against each other."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack

import polars as pl

from kolokat.api.base import CorpusBase
from kolokat.candidates.extraction import Extraction
from kolokat.candidates.rows import Rows
from kolokat.candidates.settings import RowOptions, Settings
from kolokat.errors import UsageError, check_range
from kolokat.evaluation import comparison
from kolokat.evaluation.agreement import MIN_KAPPA, MIN_POSITIVES, Agreement, agreement_of
from kolokat.evaluation.comparison import HIGH_TAU, between_measures, precisions
from kolokat.evaluation.labelled import Labelled, by_name, from_corpus, from_counts, measures_for
from kolokat.evaluation.labels import COLLOCATIONS, Target
from kolokat.evaluation.metrics import ROUNDS
from kolokat.evaluation.sampling import MAX_EXAMPLES, draw
from kolokat.evaluation.scoring import AT, Evaluation, Plan, evaluation_of
from kolokat.measures.measure import Measure
from kolokat.measures.table import CountTable
from kolokat.ranking.resolve import Measures, resolve_all
from kolokat.ranking.row_counts import score_rows
from kolokat.runtime.executor import Executor
from kolokat.tables.read import Source

log = logging.getLogger("kolokat")

# A file or frame with `term` and `label`, or a file or list of positives.
Gold = Source | Sequence[str]
Classes = str | Iterable[str]
Others = Literal["drop", "negative"]


class Evaluating(CorpusBase):
    def sample(
        self, *, size: int = 1000, examples: int = 2, seed: int = 0, **options: Unpack[RowOptions]
    ) -> pl.DataFrame:
        """`size` random rows of each length: `term`, an empty `label`, `n` and example sentences.

        The options are those of `extract`. `kolokat.write_sample` saves the result for annotators.
        """
        settings = Settings.of(**options)
        check_range("size", size, 1)
        check_range("examples", examples, 0, MAX_EXAMPLES)
        check_range("seed", seed, 0)
        return draw(Extraction(self._view, settings), size=size, examples=examples, seed=seed)

    def evaluate(
        self,
        gold: Gold,
        *,
        measure: Measures | None = None,
        classes: Classes = COLLOCATIONS,
        others: Others = "drop",
        at: int | Iterable[int] = AT,
        cut: int | None = None,
        threshold: float | None = None,
        beta: float = 1.0,
        rounds: int = ROUNDS,
        seed: int = 0,
        **options: Unpack[RowOptions],
    ) -> Evaluation:
        """How well each measure, by default all that apply, ranks the rows that `extract` lists with these options.

        Precision is taken at each k in `at`. Precision, recall and F-`beta` are taken at a `cut` (a number of items)
        or a `threshold` (a least score). `rounds` and `seed` are the bootstrap's.
        """
        settings, measures, target = Settings.of(**options), _measures(measure), Target.of(classes, others)
        plan = Plan(at=_cuts(at), cut=cut, threshold=threshold, beta=beta, rounds=rounds, seed=seed)
        labelled = _accounted(from_corpus(self._view, settings, gold, target))
        return evaluation_of(labelled, measures, plan, self._view.executor, self.signature(**options))

    def compare(
        self,
        *,
        measure: Measures | None = None,
        gold: Gold | None = None,
        classes: Classes = COLLOCATIONS,
        others: Others = "drop",
        high_tau: float = HIGH_TAU,
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """Kendall's τ-b over all listed rows: `n`, the measures `a` and `b`, `items`, `tau` and `redundant`.

        From `high_tau` on, one of a pair is `redundant`: the one with the lower AP on `gold`, or else the later one.
        """
        settings, measures, target = Settings.of(**options), _pairs(measure, high_tau), Target.of(classes, others)
        labelled = None if gold is None else _accounted(from_corpus(self._view, settings, gold, target))
        extraction, tables = (labelled and labelled.extraction) or Extraction(self._view, settings), []
        lengths = [Rows.listed(extraction, n) for n in settings.lengths]
        if not any(lengths):
            log.warning("no rows: %s", extraction.why_empty())
        for rows in lengths:
            chosen = measures_for(rows.n, measures) if len(rows) else []
            scores = by_name(chosen, score_rows(chosen, [rows])[0])
            ap = None if labelled is None else precisions(labelled, rows.n, chosen)
            tables.append(between_measures(rows.n, scores, ap, high_tau, self._view.executor))
        if labelled is not None:
            labelled_items = f"{sum(map(len, labelled.lengths)):,}"
            log.info("items and tau are of all listed rows; ap_a and ap_b, of the %s gold items", labelled_items)
        return pl.concat(tables)

    def compare_preparations(
        self,
        *,
        measure: Measures | None = None,
        gold: Gold | None = None,
        classes: Classes = COLLOCATIONS,
        others: Others = "drop",
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """Each measure's ranking under these options against that of raw forms, with no lemmas and no filter.

        A line has `measure`, `n`, each side's `rows` and `rows_raw`, the `items` that they share, and their `tau`.
        """
        settings, measures, target = Settings.of(**options), _measures(measure), Target.of(classes, others)
        sides = (settings, comparison.raw_settings(settings))
        labelled = [] if gold is None else [from_corpus(self._view, side, gold, target) for side in sides]
        for name, each in zip(("prepared", "raw"), labelled, strict=False):
            log.info("%s: %s", name, each.account())
        found = [each.extraction for each in labelled if each.extraction]
        prepared, raw = found or [Extraction(self._view, side) for side in sides]
        table = comparison.between_preparations(prepared, raw, measures, labelled)
        if labelled:
            log.info("items and tau are of the forms that both sides list; each AP is of that side's gold items")
        if not table["rows"].sum():
            log.warning("no rows: %s", prepared.why_empty())
        return table


def agree(
    *files: Source | Sequence[Source] | Mapping[str, Source],
    classes: Classes = COLLOCATIONS,
    others: Others = "drop",
    min_kappa: float = MIN_KAPPA,
    min_positives: int = MIN_POSITIVES,
) -> Agreement:
    """Cohen's κ between annotators and their gold set, from a file or frame each, or a dictionary of them by name.

    `classes` count as positive, and `others` says what becomes of the rest. The gold set comes from the largest group
    whose every pair reaches `min_kappa`, and needs `min_positives`.
    """
    sources: Any = files[0] if len(files) == 1 and isinstance(files[0], list | Mapping) else files
    return agreement_of(sources, Target.of(classes, others), min_kappa=min_kappa, min_positives=min_positives)


def evaluate_table(
    table: Source,
    *,
    measure: Measures | None = None,
    classes: Classes = COLLOCATIONS,
    others: Others = "drop",
    at: int | Iterable[int] = AT,
    cut: int | None = None,
    threshold: float | None = None,
    beta: float = 1.0,
    rounds: int = ROUNDS,
    seed: int = 0,
    workers: int | None = None,
) -> Evaluation:
    """`Corpus.evaluate` for a table with `term`, `label` and counts such as f(ab), f(a), f(b) and N."""
    measures, target, executor = _measures(measure), Target.of(classes, others), Executor(workers)
    plan = Plan(at=_cuts(at), cut=cut, threshold=threshold, beta=beta, rounds=rounds, seed=seed)
    return evaluation_of(_accounted(from_counts(table, target)), measures, plan, executor, {})


def compare_table(
    table: Source,
    *,
    measure: Measures | None = None,
    classes: Classes = COLLOCATIONS,
    others: Others = "drop",
    high_tau: float = HIGH_TAU,
    workers: int | None = None,
) -> pl.DataFrame:
    """`Corpus.compare` for a table of counts. Its labels, if it has any, decide which measure is redundant."""
    measures, target, executor = _pairs(measure, high_tau), Target.of(classes, others), Executor(workers)
    counts = CountTable(table)
    has_labels = {"term", "label"} <= set(counts.frame.columns) and counts.frame["label"].count()
    labelled = _accounted(from_counts(counts, target)) if has_labels else None
    tables = [] if counts.groups else [between_measures(2, {}, None, high_tau, executor)]
    for group in counts.groups:
        chosen = measures_for(group.n, measures, group)
        scores = by_name(chosen, group.score(chosen))
        ap = None if labelled is None else precisions(labelled, group.n, chosen)
        tables.append(between_measures(group.n, scores, ap, high_tau, executor))
    return pl.concat(tables)


def _measures(measure: Measures | None) -> list[Measure] | None:
    return None if measure is None else list({each.name: each for each in resolve_all(measure)}.values())


def _pairs(measure: Measures | None, high_tau: float) -> list[Measure] | None:
    measures = _measures(measure)
    if measures is not None and len(measures) < 2:
        raise UsageError("measure: τ needs two measures; name another, or none to compare all")
    if not 0 < high_tau <= 1:
        raise UsageError(f"high-tau: got {high_tau}; give a number above 0, up to 1")
    return measures


def _cuts(at: int | Iterable[int]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(at)) if isinstance(at, Iterable) else (at,)


def _accounted(labelled: Labelled) -> Labelled:
    log.log(logging.WARNING if len(labelled.left_out) else logging.INFO, "%s", labelled.account())
    return labelled
