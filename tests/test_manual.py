"""The manual's examples run and print what it shows, and its links lead somewhere.

A `console` block shows a terminal, and a `text` block straight after a `python` one shows what that prints. A last line
of `…` stands for the rest. An indented block shows commands alone. Each page runs from top to bottom in a new folder.
"""

import gzip
import io
import os
import re
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import click
import polars as pl
import pytest
from made_translations import write_translations
from markdown_it import MarkdownIt
from workbench_client import Client

import kolokat
from kolokat.cli.main import run
from kolokat.cli.terminal import Progress
from kolokat.measures.builtin import MEASURES
from kolokat.web.server import Server

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "samples"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), SAMPLES / "README.md"])
REWRITE = bool(os.environ.get("REWRITE_MANUAL"))
NOT_RUN = re.compile(
    r"""
    ^(make|pip|uv|dask|python\ (-m\ spacy|benchmarks/|scripts/|tests/))   # installing, building and timing
    | ^kolokat\ .*(://|\ /\w)                                             # another machine, or a disk of the reader's
    | ^kolokat\ .*--tagger                                                # a spaCy model
    """,
    re.VERBOSE,
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture(scope="module")
def named_files(tmp_path_factory):
    """What the examples take for the reader's own files."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(SAMPLES, folder / "samples")
    for name in ("articles", "other-articles"):
        shutil.copytree(SAMPLES / "en", folder / name)
    shutil.copy(SAMPLES / "notes.tsv", folder / "articles")
    notes = pl.read_csv(SAMPLES / "notes.tsv", separator="\t")
    kolokat.write_table(notes.rename({"text": "abstract"}), folder / "abstracts.xlsx")
    kolokat.write_table(pl.DataFrame({"term": ["heat pump", "rate of return"]}), folder / "terms.xlsx")
    (folder / "web.vert.gz").write_bytes(gzip.compress(b"<s>\nwind\twind\tNN\nfarm\tfarm\tNN\n</s>\n" * 9))
    write_translations(folder)
    shutil.copy(SAMPLES / "labels-broad.tsv", folder / "gold.tsv")
    labels = pl.read_csv(folder / "gold.tsv", separator="\t")
    counts = kolokat.read(SAMPLES / "notes.tsv").score(labels, measure=["f(ab)", "f(a)", "f(b)", "N"], columns="term")
    kolokat.write_table(counts.with_columns(labels["label"]), folder / "counts.tsv")
    return folder


@pytest.fixture
def desk(named_files, tmp_path, monkeypatch):
    """A folder with those files, a terminal of fixed width, and a reviewer who accepts the first three rows."""
    monkeypatch.chdir(shutil.copytree(named_files, tmp_path / "desk"))
    for name, value in {"COLUMNS": "110", "LINES": "50", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(Progress, "_start", lambda _: None)
    monkeypatch.setattr(Server, "open_browser", lambda _: None)
    serve, measures = Server.run, dict(MEASURES)

    def review(server):
        try:
            client = Client(server.link)
            assert b"Kolokat" in client.send("GET", "/").content
            if client.ready()["review"]:
                for row in client.rows()[:3]:
                    client.edit(row, label="yes")
        finally:
            server.stop()

    def serve_one_visit(server):
        with ThreadPoolExecutor(1) as pool:
            visit = pool.submit(review, server)
            serve(server)
            visit.result()

    monkeypatch.setattr(Server, "run", serve_one_visit)
    yield
    MEASURES.clear()
    MEASURES.update(measures)


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def printed(action, *arguments):
    terminal = Terminal(io.BytesIO(), encoding="utf-8", write_through=True)
    with redirect_stdout(terminal), redirect_stderr(terminal):
        status = action(*arguments)
    text = click.unstyle(terminal.buffer.getvalue().decode())
    assert not status, f"{arguments}: {text}"
    text = re.sub(r":\d+/\?key=\S+", ":8642/?key=…", text)
    return [line.rstrip() for line in text.rstrip().splitlines()]


def type_in(command):
    words = shlex.split(command, comments=True)
    assert words[0] == "kolokat", f"cannot run {command!r}"
    with pytest.MonkeyPatch.context() as patch:
        if "<" in words:
            *words, _, source = words
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(source).read_bytes())))
        return printed(run, words[1:] + ["--port", "0"] * (words[1] == "serve"))


def as_shown(real, shown):
    if shown[-1:] == ["…"]:
        return [*real[: len(shown) - 1], "…"]
    return real if shown else []


def with_real_output(page):
    text, names, changes = page.read_text(encoding="utf-8"), {}, []
    blocks = MarkdownIt().parse(text)
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.type == "code_block":
            for command in block.content.splitlines():
                if command.startswith("kolokat ") and not NOT_RUN.search(command):
                    type_in(command)
        elif block.info == "console":
            lines = []
            for step in re.split(r"^\$ ", block.content, flags=re.MULTILINE)[1:]:
                command, *shown = step.splitlines()
                lines += [f"$ {command}", *(shown if NOT_RUN.search(command) else as_shown(type_in(command), shown))]
            changes.append((block.map, lines))
        elif block.info == "python":
            real = printed(exec, compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
            if following and following.info == "text":
                changes.append((following.map, as_shown(real, following.content.splitlines())))
    result = text.split("\n")
    for (start, end), lines in reversed(changes):
        result[start + 1 : end - 1] = lines
    return "\n".join(result)


@each_page
@pytest.mark.usefixtures("desk")
def test_examples_print_what_is_shown(page):
    real = with_real_output(page)
    if REWRITE and real != page.read_text(encoding="utf-8"):
        page.write_text(real, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == real, "run: python tests/test_manual.py"


def links(page):
    inline = [part for block in MarkdownIt().parse(page.read_text(encoding="utf-8")) for part in block.children or ()]
    return [link for part in inline if (link := part.attrs.get("href") or part.attrs.get("src")) and "://" not in link]


def anchors(page):
    blocks = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    titles = [blocks[place + 1].content for place, block in enumerate(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    assert set(ROOT.glob("docs/**/*.md")) <= {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}


if __name__ == "__main__":
    os.environ["REWRITE_MANUAL"] = "1"
    sys.exit(pytest.main(["-q", str(ROOT / "tests" / "test_reference.py"), __file__, *sys.argv[1:]]))
