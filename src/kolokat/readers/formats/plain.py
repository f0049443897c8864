"""Plain text."""

from collections.abc import Iterator

from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.lists import is_list


def read(file: File) -> Iterator[Text]:
    blocks = filter(None, file.blocks())
    first = next(blocks, b"")
    listed = is_list(first)
    yield Text(file.name, first, is_list=listed)
    for block in blocks:
        yield Text(file.name, block, continues=True, is_list=listed)


FORMAT = Format(suffixes=(".txt", ".text"), read=read, by_line=True, streams=True)
