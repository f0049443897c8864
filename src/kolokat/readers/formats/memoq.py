"""Read memoQ's zipped XLIFF. The skeleton beside it holds the original file's formatting."""

import io
from dataclasses import replace

from kolokat.errors import InputError
from kolokat.readers import archives
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.formats import xliff


def read(file: File) -> list[Text]:
    for member in archives.unpack(file.name, ".zip", io.BytesIO(file.data)):
        if isinstance(member, InputError):
            raise member
        if member.suffix in xliff.FORMAT.suffixes:
            return xliff.read(replace(file, data=member.read(-1)))
    raise InputError("formats.missing-part", name=file.name, part="document.mqxliff")


FORMAT = Format(suffixes=(".mqxlz",), read=read)
