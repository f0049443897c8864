"""The main job in Croatian and English, and the workbench's first page, from an installed `kolokat`."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

kolokat, samples = sys.argv[1], Path(sys.argv[2])
for lang, term in (("hr", "ugovor o radu"), ("en", "wind turbine")):
    for suffix in ("tsv", "xlsx", "tbx"):
        subprocess.run([kolokat, "extract", samples / lang, "-o", f"popis {lang}.{suffix}"], check=True)
    assert f"\n{term}\t" in Path(f"popis {lang}.tsv").read_text(encoding="utf-8")

command = [kolokat, "serve", samples / "hr", "--port", "0", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as server:
    try:
        link = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\S+", line)))
        assert b"Kolokat" in build_opener(ProxyHandler({})).open(link, timeout=60).read()
    finally:
        server.terminate()
print(f"works on Python {sys.version.split()[0]}")
