"""New measures from labels."""

import logging
from collections.abc import Callable
from typing import Any, Literal, TypedDict, Unpack, cast

from kolokat.api.base import CorpusBase
from kolokat.api.evaluating import Classes, Gold, Others
from kolokat.candidates.settings import RowOptions, Settings
from kolokat.errors import check_choice
from kolokat.evaluation.labelled import Labelled, from_corpus, from_counts
from kolokat.evaluation.labels import COLLOCATIONS, Target
from kolokat.evolution.outcome import Evolution
from kolokat.evolution.study import Study, strategy_of
from kolokat.ranking.resolve import Measures, resolve_all
from kolokat.runtime.executor import Executor, Progress
from kolokat.tables.read import Source

log = logging.getLogger("kolokat")


class EvolveOptions(TypedDict, total=False):
    strategy: Literal["pareto", "classic"]
    # The strategy's own, by name.
    parameters: dict[str, Any]
    # Further measures that a formula may use, and has to beat.
    leaves: Measures
    folds: int
    # A position, such as "b": items with the same word there stay in one fold.
    group_by: str | None
    seed: int
    # In seconds.
    time_limit: float | None
    classes: Classes
    others: Others
    # Called with a stage, the searches that are done, and their number.
    progress: Progress | None
    # Asked ten times a second; once it says yes, the result is the best so far, as after Ctrl-C.
    stop: Callable[[], bool] | None


class CorpusEvolveOptions(EvolveOptions, RowOptions, total=False):
    pass


class Evolving(CorpusBase):
    def evolve(self, gold: Gold, **options: Unpack[CorpusEvolveOptions]) -> Evolution:
        """Breed a formula for each length from labels, and judge it on unseen items against the best built-in measure.

        Options and their defaults: `strategy="pareto"`, `parameters={}`, `leaves=()`, `folds=5`, `group_by=None`,
        `seed=0`, `time_limit=None`, `progress=None`, `stop=None`, and those of `evaluate` for classes and rows.
        """
        rows = cast(RowOptions, {name: value for name, value in options.items() if name in RowOptions.__annotations__})
        own = cast(EvolveOptions, {name: value for name, value in options.items() if name not in rows})
        settings, (study, target), executor = Settings.of(**rows), plan(**own), self._view.executor
        labelled = from_corpus(self._view, settings, gold, target)
        executor = Executor(executor.workers, own.get("progress") or executor.progress)
        return _run(study, labelled, executor, own, self.signature(**rows))


def evolve_table(table: Source, *, workers: int | None = None, **options: Unpack[EvolveOptions]) -> Evolution:
    """`Corpus.evolve` for a table with `term`, `label` and counts such as f(ab), f(a), f(b) and N."""
    (study, target), executor = plan(**options), Executor(workers, options.get("progress"))
    return _run(study, from_counts(table, target), executor, options, {})


def plan(**options: Unpack[EvolveOptions]) -> tuple[Study, Target]:
    """Check the options, which takes no corpus."""
    for name in options:
        check_choice("option", name, list(EvolveOptions.__annotations__))
    study = Study(
        strategy=strategy_of(options.get("strategy", "pareto"), options.get("parameters", {})),
        leaves=tuple(resolve_all(options["leaves"])) if options.get("leaves") else (),
        folds=options.get("folds", 5),
        group_by=options.get("group_by"),
        seed=options.get("seed", 0),
        time_limit=options.get("time_limit"),
    )
    return study, Target.of(options.get("classes", COLLOCATIONS), options.get("others", "drop"))


def _run(
    study: Study, labelled: Labelled, executor: Executor, options: EvolveOptions, signature: dict[str, Any]
) -> Evolution:
    log.info("%s", labelled.account())
    return study.run(labelled, executor, options.get("stop") or (lambda: False), signature)
