import csv
import io
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from lxml import html

from kolokat.api.evaluating import agree, evaluate_table
from kolokat.cli.main import run
from kolokat.evaluation.report import write_report
from kolokat.measures.measure import Measure
from kolokat.ranking.resolve import resolve
from kolokat.tables.read import read_table


@pytest.fixture
def kolokat(text, tmp_path, monkeypatch, capsys):
    """Runs a command beside corpus.txt, and gives its table, or its message if it is to fail."""
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text(text)

    def call(line, status=0):
        assert run(line.split()) == status
        out, err = capsys.readouterr()
        return err if status else list(csv.DictReader(io.StringIO(out), delimiter="\t"))

    return call


def test_from_a_sample_to_a_report(kolokat):
    kolokat("sample corpus.txt --lang en -n 2 --size 40 -o sample.xlsx")
    assert b"<dataValidation " in zipfile.ZipFile("sample.xlsx").read("xl/worksheets/sheet1.xml")
    terms = read_table("sample.xlsx", columns=["term"])["term"]
    for name, positives in (("ana", 15), ("ivo", 16)):
        pl.DataFrame({"term": terms, "label": ["term"] * positives + ["none"] * (40 - positives)}).write_csv(
            f"{name}.csv"
        )
    assert kolokat("agree ana.csv ivo.csv -o gold.tsv")[0]["kappa"] == "0.9474"
    assert kolokat("agree ana.csv ivo.csv --show disagreements") == [{"term": terms[15], "ana": "none", "ivo": "term"}]

    evaluate = "evaluate corpus.txt --lang en --measure pmi --measure 1"
    table = kolokat(f"{evaluate} --gold gold.tsv")
    assert {line["measure"]: line["ap"] for line in table}["1"] == f"{15 / 39:.4f}"
    assert all(re.fullmatch(r"\d\.\d{4}", line["ap_low"]) for line in table)
    assert kolokat(f"{evaluate} --gold ana.csv --gold ivo.csv --report lab.html") == table
    figures = {"ap-2", "precision-recall-2", "precision-at-k-2", "tau-2", "kappa-collocation", "kappa-term"}
    assert {path.stem for path in Path("lab-figures").glob("*.svg")} == figures


def test_labels_are_never_overwritten(kolokat):
    labels = "term\tlabel\nwind turbine\tterm\nsolar panel\tnone\n"
    for name in "ab":
        Path(f"{name}.tsv").write_text(labels)
    for _ in range(2):
        kolokat("sample corpus.txt -o unlabelled.tsv", 0)
    assert "already holds 2 labels" in kolokat("sample corpus.txt -o a.tsv", 2)
    assert "one of the inputs" in kolokat("agree a.tsv b.tsv -o ./a.tsv", 2)
    assert "one of the inputs" in kolokat("evaluate corpus.txt --gold a.tsv -o a.tsv", 2)
    assert "two outputs" in kolokat("evaluate corpus.txt --gold a.tsv -o c.tsv --left-out ./c.tsv", 2)
    assert "only 1 positive," in kolokat("agree a.tsv b.tsv -o gold.tsv", 1)
    assert Path("a.tsv").read_text() == labels
    assert not Path("gold.tsv").exists()


@pytest.mark.parametrize("mode", ["", "--preparations"])
def test_compare(kolokat, mode):
    table = kolokat(f"compare corpus.txt --lang en -n 2 --measure dice --measure log-dice --report tau.html {mode}")
    assert [0.9 < float(line["tau"]) <= 1 for line in table] == [True] * (2 if mode else 1)
    assert "log-dice" in Path("tau.html").read_text(encoding="utf-8")


def test_users_text_stays_text_in_a_report(counts, tmp_path):
    odd = "</text><script>$\\x{$\x01"
    labels = counts.select(pl.col("term") + odd, "label")
    write_report(
        tmp_path / "report.html",
        evaluation=evaluate_table(counts, measure=[Measure(odd, resolve("pmi").tree), "freq"], rounds=0),
        agreement=agree({odd: labels, "_b": labels[1:]}),
        settings={odd: odd},
    )
    page = html.parse(tmp_path / "report.html").getroot()
    assert not page.xpath("//script | //link | //@src | //a[not(starts-with(@href, 'data:'))]")
    assert f"pair 0{odd[:-1]}" in page.text_content()
    for path in (tmp_path / "report-figures").iterdir():
        assert odd[:-1] in "".join(ElementTree.parse(path).getroot().itertext())
