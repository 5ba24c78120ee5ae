"""Refuse an XML file that would grow without bound as it is parsed."""

import re
from functools import partial
from pathlib import Path

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.delimited import open_bytes
from kgneo.language.messages import message

CHUNK = 2**20
_DECLARATION = re.compile(rb"""<!ENTITY\s*+%?\s*+([^\s<]++)\s*+([^<]*+)""")
_REFERENCE = re.compile(rb"&([^\s&;]++);")


def check_xml(path: Path) -> None:
    """Entities that are defined by other entities multiply, so each one's length is summed without expanding it."""
    lengths: dict[bytes, int] = {}
    unfinished = b""
    with open_bytes(path) as stream:
        for chunk in iter(partial(stream.read, CHUNK), b""):
            whole, mark, rest = (unfinished + chunk).rpartition(b"<")
            unfinished = mark + rest
            if len(unfinished) > limits.ROW_LENGTH:
                raise InputError(message("reading.long_statement", path=path, limit=limits.ROW_LENGTH))
            _measure(whole, lengths, path)
    _measure(unfinished, lengths, path)


def _measure(text: bytes, lengths: dict[bytes, int], path: Path) -> None:
    for name, definition in _DECLARATION.findall(text):
        value = definition.rstrip(b" \t\r\n]>")
        length = len(value) + sum(lengths.get(inner, 0) for inner in _REFERENCE.findall(value))
        if length > limits.XML_ENTITY_LENGTH:
            shown = name[:40].decode(errors="replace")
            raise InputError(message("reading.xml_entity", path=path, name=shown, limit=limits.XML_ENTITY_LENGTH))
        lengths[name] = max(length, lengths.get(name, 0))
