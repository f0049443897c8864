"""Write the result of evolution as an HTML report."""

import os

import polars as pl
from matplotlib.figure import Figure

from kolokat.evaluation.page import Page
from kolokat.evaluation.plots import COLOURS, DASHES, as_svg
from kolokat.evolution.outcome import Evolution, Evolved

_FITNESS = {
    "pareto": "the share of the softened labels' deviance that a formula explains, less a charge for its nodes",
    "classic": "max F1 on the training items, plus a reward for brevity",
}
_SIZE = (4.2, 3.3)


def write_report(evolution: Evolution, path: str | os.PathLike[str]) -> None:
    page = Page("Evolved association measures")
    for verdict in evolution.verdicts:
        page.paragraph(f"{verdict}.")
    page.paragraph(
        f"Figures are means over {evolution.settings['folds']} folds, each on items that its search never saw, with "
        "95% bootstrap intervals. Each fold's built-in measure is the best on the same training items. "
        "The formula comes from one more search, on all items."
        + ("" if evolution.complete else " The searches were stopped early.")
    )
    for n, evolved in evolution.lengths.items():
        page.heading(f"n = {n}: {evolved.positives:,} positives among {evolved.items:,} items")
        page.table(
            pl.DataFrame({"as": ["text", "LaTeX"], "formula": [evolved.formula, evolved.latex]}),
            f"The formula, of {evolved.tree.size} nodes.",
        )
        page.table(evolved.comparison, "On unseen items.")
        caption = f"The best fitness so far: {_FITNESS[evolution.settings['strategy']]}."
        page.figure(f"fitness-{n}", _fitness(evolved.history), caption, half=True)
        caption = "The front of size against quality. A widening gap between the curves is overfitting."
        page.figure(f"front-{n}", _front(evolved), caption, half=True)
        page.table(evolved.front, "The fittest formula of each size.", folded=True)
        page.table(evolved.folds, "Each fold's formula, and its AP on unseen items.", folded=True)
    page.write(path, evolution.settings)


@as_svg
def _fitness(history: pl.DataFrame) -> Figure:
    figure = Figure(figsize=_SIZE)
    axes = figure.subplots()
    for (fold,), part in history.group_by("fold", maintain_order=True):
        colour, width, layer = (COLOURS[0], 1.5, 3) if fold is None else ("#AAAAAA", 0.8, 2)
        label = {None: "all items", 1: "each fold's training items"}.get(fold)
        axes.step(part["tried"], part["fitness"], where="post", label=label, color=colour, lw=width, zorder=layer)
    axes.set(xlabel="Formulas tried", ylabel="Fitness", xlim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params(axis="x", nbins=5)
    axes.grid()
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@as_svg
def _front(evolved: Evolved) -> Figure:
    figure = Figure(figsize=_SIZE)
    axes, front = figure.subplots(), evolved.front
    axes.plot(front["nodes"], front["training_ap"], color=COLOURS[1], linestyle=DASHES[1], label="training items")
    axes.plot(front["nodes"], front["unseen_ap"], "o-", color=COLOURS[0], markersize=3, label="unseen items")
    axes.axhline(evolved.builtin_ap.value, color="#777777", linewidth=0.9, label="best built-in, unseen")
    axes.plot(evolved.tree.size, evolved.ap.value, "*", color="black", markersize=9, label="chosen, unseen")
    axes.set(xlabel="Nodes", ylabel="Average precision", xlim=(0, None))
    axes.locator_params(axis="x", integer=True)
    axes.grid()
    figure.legend(loc="outside lower center", ncols=2)
    return figure
