"""XML from anywhere, parsed safely."""

from typing import Any

from kolokat.errors import InputError

# libxml2's own.
MAX_DEPTH = 256
# Its messages for these name options that only a programmer can set.
_CAUSES = {"Excessive depth": f"nested over {MAX_DEPTH} deep", "amplification": "its entities multiply"}


def parse_xml(data: bytes, target: Any = None, *, name: str) -> Any:
    """Give `target` the events of `data`, and return what its `close` does; without one, the root element."""
    from lxml import etree

    # No other file is opened, and libxml2 refuses entities that multiply.
    parser = etree.XMLParser(target=target, resolve_entities="internal", load_dtd=False, no_network=True)  # type: ignore
    try:
        result = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        cause = next((plain for words, plain in _CAUSES.items() if words in error.msg), error.msg)
    else:
        # With a target, an entity that has no text here would vanish in silence.
        cause = next((entry.message for entry in parser.error_log if "ENTITY" in entry.type_name), "")
        if not cause:
            return result
    raise InputError(f"{name}: damaged or unsafe XML ({' '.join(cause.split())}); mend it, or get a sound copy")
