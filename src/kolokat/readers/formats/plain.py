"""Plain text."""

from kolokat.readers.document import Text
from kolokat.readers.format import File, Format


def read(file: File) -> list[Text]:
    return [Text(file.name, file.utf8())]


FORMAT = Format(suffixes=(".txt", ".text"), read=read, by_line=True)
