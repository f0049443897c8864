"""New measures from labels."""

from collections.abc import Callable
from typing import Any, Literal, TypedDict, Unpack

from kolokat.api.evaluating import Classes, Others, accounted
from kolokat.candidates.settings import RowOptions
from kolokat.errors import check_choice
from kolokat.evaluation.labelled import Labelled, from_counts
from kolokat.evaluation.labels import COLLOCATIONS, Target
from kolokat.evolution.outcome import Evolution
from kolokat.evolution.plan import EvolutionPlan, strategy_of
from kolokat.ranking.resolve import Measures, resolve_all
from kolokat.runtime.executor import Executor, Progress
from kolokat.tables.read import Source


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


def evolve_table(table: Source, *, workers: int | None = None, **options: Unpack[EvolveOptions]) -> Evolution:
    """`Corpus.evolve` for a table with `term`, `label` and counts such as f(ab), f(a), f(b) and N."""
    (planned, target), executor = plan(**options), Executor(workers, options.get("progress"))
    return run(planned, from_counts(table, target), executor, options, {})


def plan(**options: Unpack[EvolveOptions]) -> tuple[EvolutionPlan, Target]:
    """Check the options, which takes no corpus."""
    for name in options:
        check_choice("option", name, list(EvolveOptions.__annotations__))
    planned = EvolutionPlan(
        strategy=strategy_of(options.get("strategy", "pareto"), options.get("parameters", {})),
        leaves=tuple(resolve_all(options["leaves"])) if options.get("leaves") else (),
        folds=options.get("folds", 5),
        group_by=options.get("group_by"),
        seed=options.get("seed", 0),
        time_limit=options.get("time_limit"),
    )
    return planned, Target.of(options.get("classes", COLLOCATIONS), options.get("others", "drop"))


def run(
    planned: EvolutionPlan, labelled: Labelled, executor: Executor, options: EvolveOptions, signature: dict[str, Any]
) -> Evolution:
    return planned.run(accounted(labelled), executor, options.get("stop") or (lambda: False), signature)
