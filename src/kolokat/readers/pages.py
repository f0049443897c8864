"""From words placed on pages to paragraphs: what a PDF shows but does not say."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median
from typing import NamedTuple

_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|p\.|str\.|stranica|strana|seite|pagina)\s*)?(?:\d{1,4}|x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:/|of|od|von|van|sur|de)\s*\d+)?\W*",
    re.IGNORECASE,
)
_ITEM = re.compile(r"[•▪◦‣·*\ue000-\uf8ff]|\(?(?:\d{1,3}|[a-z])\)\s")
# The end of a sentence, or of an entry in a table of contents.
_FINISHED = re.compile(r"(?:[.!?…:][\"'”’»)\]]*|\. ?\. ?\d+)$")
# The share of a page's height, at its top and at its bottom, where running headers may be.
_MARGIN = 0.2
# A page with more lines is a map or a plan.
_CROWDED = 2000


class Line(NamedTuple):
    """A word, or a run of words with no wide gap in it. `y` grows down the page, and `size` is the type's size."""

    text: str
    left: float
    right: float
    y: float
    size: float


@dataclass
class Page:
    lines: list[Line]
    top: float
    bottom: float
    width: float


# Lines that stand closely one under another.
Stack = list[Line]


def split_row(words: list[Line]) -> list[Line]:
    """Join a row's words, but not across the gaps between cells or columns."""
    size = median(word.size for word in words)
    gaps = [max(right.left - left.right, left.left - right.right) / size for left, right in pairwise(words)]
    narrowest = sorted(gaps)[:2]
    # A letter that overhangs, such as j, narrows the gap before it.
    usual = narrowest[0] if len(narrowest) == 2 and narrowest[1] < 1.1 * narrowest[0] + 0.1 else 0
    cuts = [0]
    for place, gap in enumerate(gaps):
        # A justified line may be loose, but evenly so, and somewhat looser after punctuation.
        stretch = 3.5 if words[place].text[-1] in ".!?:;," else 1.3
        if gap > 4 or gap > max(0.85, stretch * usual):
            cuts.append(place + 1)
    runs = [words[start:stop] for start, stop in pairwise([*cuts, len(words)])]
    return [
        Line(
            " ".join(word.text for word in run),
            min(run[0].left, run[-1].left),
            max(run[0].right, run[-1].right),
            median(word.y for word in run),
            median(word.size for word in run),
        )
        for run in runs
    ]


def paragraphs(pages: list[Page]) -> list[list[str]]:
    """The lines of each paragraph, without running headers and page numbers."""
    leading = _leading(pages)
    stacks = [_stacks(page, leading) for page in pages]
    bodies = _without_furniture(pages, stacks)
    found: list[list[Line]] = []
    # Paragraphs that a column or page may have cut short.
    unfinished: list[list[Line]] = []
    for page, body in zip(pages, bodies if any(bodies) else stacks, strict=True):
        earlier, unfinished = unfinished, []
        for stack in body:
            first, *rest = _split_stack(stack, page)
            before = [*earlier, *(lines for lines in unfinished if _is_next_column(lines[-1], first[0]))]
            host = next((lines for lines in reversed(before) if _goes_on(lines[-1], first)), None)
            if host:
                host += first
            else:
                found.append(first)
            found += rest
            if host or _is_prose(stack[0]):
                # Notes and captions in another size leave the text's own paragraph waiting.
                earlier, unfinished = (
                    [lines for lines in waiting if not _same_size(lines[-1], first[0])][-4:]
                    for waiting in (earlier, unfinished)
                )
            last = rest[-1] if rest else host or first
            if _is_cut_short(last[-1], stack):
                unfinished.append(last)
    return [[line.text for line in lines] for lines in found]


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.09 * max(one.size, other.size)


def _is_prose(line: Line) -> bool:
    return line.text.count(" ") >= 3


def _drop(above: Line, below: Line) -> float:
    """How many times its size `below` stands under `above`; 0 if they are side by side or differ in size."""
    overlap = min(above.right, below.right) > max(above.left, below.left)
    return (below.y - above.y) / below.size if overlap and _same_size(above, below) else 0


def _leading(pages: list[Page]) -> float:
    """The usual drop from one line of a paragraph to the next."""
    drops = [
        drop
        for page in pages
        for above, below in pairwise(page.lines)
        if _is_prose(above) and below.text[0].islower() and not _FINISHED.search(above.text)
        if 0.5 < (drop := _drop(above, below)) < 3
    ]
    return median(drops) if drops else 1.3


def _stacks(page: Page, leading: float) -> list[Stack]:
    stacks: list[Stack] = []
    latest: Stack = []
    for line, following in zip_longest(page.lines, page.lines[1:]):
        # Some programs draw columns row by row, as all do tables; only in columns are the lines long.
        hosts = [latest, *(stack for stack in stacks[:-9:-1] if _is_prose(stack[-1]))] if stacks else []
        for stack in hosts:
            drop = _drop(stack[-1], line)
            if (
                following and abs(_drop(stack[-1], following) - drop) < 0.1 and not _is_prose(line)
            ):  # cells under a caption
                continue
            runs_on = stack is latest and line.text[0].islower() and _is_prose(stack[-1])
            if 0.5 < drop < leading * 1.2 or (runs_on and len(stack) == 1 and 0.5 < drop < 1.8):
                break
        else:
            stack = []
            stacks.append(stack)
        stack.append(line)
        latest = stack
    return stacks


def _split_stack(stack: Stack, page: Page) -> list[list[Line]]:
    """A paragraph ends at a line that had room for the next word."""
    left, right = min(line.left for line in stack), max(line.right for line in stack)
    if 1 < len(stack) < 4 and len(page.lines) < _CROWDED and not any(line.text[0].islower() for line in stack[1:]):
        # Headings, one under another, do not show how wide their column is.
        beside = [line.right for line in page.lines if line.left < right and line.right > left and _is_prose(line)]
        right = max(right, median(beside)) if beside else right
    parts = [[stack[0]]]
    for above, below in pairwise(stack):
        word = (below.right - below.left) * (len(below.text.partition(" ")[0]) + 1) / len(below.text)
        spare = (right - above.right - word) / max(right - left, 1)
        if above.text.endswith("-"):
            ends = False
        elif below.text[0].islower():
            ends = spare > 0.4
        else:
            is_indented = below.left - above.left > 0.7 * below.size and _FINISHED.search(above.text) is not None
            is_entry = right - left < page.width / 4 and above.text.count(" ") < 2
            ends = spare > (0.03 if _FINISHED.search(above.text) else 0.15) or is_indented or is_entry
        if ends or _ITEM.match(below.text):
            parts.append([])
        parts[-1].append(below)
    return parts


def _is_cut_short(line: Line, stack: Stack) -> bool:
    left, right = min(line.left for line in stack), max(line.right for line in stack)
    is_full = right - line.right < 0.4 * (right - left) and (_is_prose(line) or len(stack) > 2)
    return line.text.endswith("-") or (is_full and not _FINISHED.search(line.text))


def _is_next_column(last: Line, first: Line) -> bool:
    return first.y < last.y - last.size and first.left > last.right


def _goes_on(last: Line, lines: list[Line]) -> bool:
    first = lines[0]
    if not _same_size(last, first) or _ITEM.match(first.text):
        return False
    # A capital may begin a heading, but a heading is not as wide as the text.
    return first.text[0].islower() or (
        len(lines) > 1 and 0.75 < (first.right - first.left) / max(last.right - last.left, 1) < 1.4
    )


def _without_furniture(pages: list[Page], stacks: list[list[Stack]]) -> list[list[Stack]]:
    """Drop the rows at a page's edge that are a page number, or that recur at the edge of other pages."""
    edges = [_edge_rows(page, on_page) for page, on_page in zip(pages, stacks, strict=True)]
    at_edge: defaultdict[tuple[str, int, int | None], set[int]] = defaultdict(set)
    for number, sides in enumerate(edges):
        for stack in (stack for side in sides for row in side for stack in row):
            for key in _keys(stack, number):
                at_edge[key].add(number)
    anywhere = Counter(_text(stack) for on_page in stacks for stack in on_page if len(stack) <= 3)
    sizes = [line.size for page in pages for line in page.lines]
    usual = median(sizes) if sizes else 0

    def recurs(stack: Stack, number: int) -> bool:
        times = max(len(at_edge[key]) for key in _keys(stack, number))
        # Chapter headings recur too, but in large type and not on most pages.
        enough = len(pages) / 2 if stack[0].size > 1.15 * usual else 0
        return times >= max(2, enough) and anywhere[_text(stack)] < 2 * times

    bodies = []
    for number, (sides, on_page) in enumerate(zip(edges, stacks, strict=True)):
        dropped: set[int] = set()
        for side in sides:
            for row in side:
                is_number = len(row) == 1 and _PAGE_NUMBER.fullmatch(text := _text(row[0])) and re.search(r"\w", text)
                if not is_number and not any(recurs(stack, number) for stack in row):
                    break
                dropped.update(map(id, row))
        bodies.append([stack for stack in on_page if id(stack) not in dropped])
    return bodies


def _text(stack: Stack) -> str:
    return " ".join(line.text for line in stack)


def _keys(stack: Stack, page: int) -> list[tuple[str, int, int | None]]:
    """What a running header shares with its like: its text, or all of it but a number that counts the pages."""
    text, size = _text(stack), round(stack[0].size)
    masked = re.sub(r"\d+", "0", text)
    return [(text, size, None), *((masked, size, int(number) - page) for number in re.findall(r"\d{1,5}", text))]


def _edge_rows(page: Page, stacks: list[Stack]) -> list[list[list[Stack]]]:
    """For the top and the bottom, the outermost rows of short stacks, from the edge inwards."""
    sides = []
    for edge, end in ((page.top, 0), (page.bottom, -1)):
        rows: list[list[Stack]] = []
        for stack in sorted(stacks, key=lambda stack: abs(stack[end].y - edge)):
            if len(stack) > 3 or abs(stack[end].y - edge) > _MARGIN * (page.bottom - page.top):
                break
            if not rows or abs(rows[-1][0][end].y - stack[end].y) > stack[end].size / 2:
                rows.append([])
            rows[-1].append(stack)
        sides.append(rows[:3])
    return sides
