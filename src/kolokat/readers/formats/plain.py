"""Plain text."""

from collections.abc import Iterator

from kolokat.readers.document import Text
from kolokat.readers.format import File, Format


def read(file: File) -> Iterator[Text]:
    blocks = filter(None, file.blocks())
    yield Text(file.name, next(blocks, b""))
    for block in blocks:
        yield Text(file.name, block, continues=True)


FORMAT = Format(suffixes=(".txt", ".text"), read=read, by_line=True, streams=True)
