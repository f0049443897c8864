"""Time the checks for copies and other languages.

python benchmarks/survey.py FOLDER [--lang en] [--repeats 5]

First the plain job on FOLDER's text files, without the checks and with them. Then a folder of contracts from one
template and of reports, both made of FOLDER's text, with one report also as ODT, at two sizes.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from extraction import jobs
from processes import compare

import kolokat

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "readers"))
from made_files import WRITERS

COMMAND = "from kolokat.cli.main import main; main()"
UNCHECKED = """
import kolokat.cli.options as options
read = options.Source.read
def unchecked(*given, **further):
    from kolokat.api import reading
    reading.survey = lambda *_: (None, reading.inputs.Plan())
    return read(*given, **further)
options.Source.read = unchecked
"""
WORDS = 500


def copies(words, count, folder):
    folder.mkdir()
    for number in range(count):
        own = words[(number + 1) * WORDS : (number + 2) * WORDS]
        text = own if number % 2 == 0 else [*words[:WORDS], f"Client {number} pays {10_000 + number}", *own[:3]]
        (folder / f"{number}.docx").write_bytes(WRITERS["docx"]([" ".join(text)]))
    (folder / "copy.odt").write_bytes(WRITERS["odt"](["Draft", " ".join(words[WORDS : 2 * WORDS])]))
    times = []
    for keep in (True, False):
        start = time.process_time()
        files = kolokat.list_files(folder, lang="none", workers=1, keep_copies=keep)
        times.append(time.process_time() - start)
    found = [Path(name).name for name in files.filter(status="copy")["file"]]
    print(f"{count:5} files: {times[1]:.2f} s of CPU, {times[0]:.2f} s with --keep-copies; copies: {found}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        plain = jobs(options.folder, options.lang, work)["plain"][1:]
        both = {"without the checks": UNCHECKED + COMMAND, "with them": COMMAND}
        if options.repeats:
            compare({name: [sys.executable, "-c", code, *plain] for name, code in both.items()}, options.repeats)
        with (work / "file.txt").open(encoding="utf-8") as file:
            words = [word for word in file.read(16 << 20).split() if word.isalpha()]
        for count in (1000, 4000):
            copies(words, count, work / str(count))


if __name__ == "__main__":
    main()
