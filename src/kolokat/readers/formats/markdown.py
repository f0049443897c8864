"""Read Markdown, with GitHub's tables and footnotes."""

import re

from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.webpage import text_of

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n[\w-]+ *[:=].*?\n(\1|\.\.\.)[ \t]*\r?(\n|\Z)", re.DOTALL)


def read(file: File) -> list[Text]:
    import cmarkgfm
    from cmarkgfm.cmark import Options

    source = _FRONT_MATTER.sub("", file.utf8().decode().replace("\0", ""))
    # "Unsafe" keeps inline HTML, whose text counts; the page is never shown.
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES | Options.CMARK_OPT_HARDBREAKS
    page = cmarkgfm.markdown_to_html_with_extensions(
        source, options, ["table", "autolink", "strikethrough", "tasklist"]
    )
    return [Text(file.name, text_of(page.encode(), name=file.name).encode())]


FORMAT = Format(suffixes=(".md", ".markdown", ".mdown", ".rmd", ".qmd"), read=read, slow=True, by_line=True)
