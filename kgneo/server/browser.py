"""What kgneo gives Neo4j Browser: a style sheet, saved queries and a guide; and the queries for Bolt apps."""

import io
import zipfile
from html import escape
from pathlib import Path

from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.queries import FOLDER

GUIDE = ("neighbourhood", "paths", "similar", "recommendations", "behaviour", "topics", "proposals", "suspects")
# Each label's colour, diameter and caption. Entities keep the colours that Browser gives to their types.
_NODES = {
    "KgUser": ("#8DCC93", 50, "kg_name"),
    "KgQuery": ("#FFE081", 65, "kg_name"),
    "KgConcept": ("#57C7E3", 65, "kg_name"),
    "KgTopic": ("#F79767", 80, "kg_name"),
    "KgProposal": ("#ECB5C9", 65, "kg_name"),
}


def style() -> str:
    lines = [
        "node "
        "{ diameter: 65px; color: #A5ABB6; border-color: #9AA1AC; border-width: 2px; text-color-internal: #1C2430; "
        "font-size: 10px; }",
        "relationship { color: #A5ABB6; shaft-width: 1px; font-size: 8px; padding: 3px; text-color-external: #000000; "
        'text-color-internal: #FFFFFF; caption: "<type>"; }',
    ]
    for label, (colour, size, caption) in _NODES.items():
        lines.append(
            f'node.{label} {{ color: {colour}; border-color: {colour}; diameter: {size}px; caption: "{{{caption}}}"; }}'
        )
    return "\n".join(lines) + "\n"


def _query(folder: str, name: str) -> str:
    return (FOLDER / folder / f"{name}.cypher").read_text("utf-8")


def guide() -> str:
    slides = []
    for name in GUIDE:
        comment, _, text = _query("browser", name).partition("\n")
        first, *rest = escape(comment.removeprefix("// ")).split("`")
        words = first + "".join(f"<code>{line}</code>" if at % 2 == 0 else line for at, line in enumerate(rest))
        slides.append(
            f'<slide class="row-fluid"><div class="col-sm-3"><h3>kgneo: {name}</h3><p>{words}</p><p>Click the '
            f"query, then run it.</p></div>"
            f'<div class="col-sm-9"><pre class="pre-scrollable code runnable">{escape(text)}</pre></div></slide>'
        )
    return f'<article class="guide"><carousel class="deck container-fluid">{"".join(slides)}</carousel></article>\n'


def favourites() -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in GUIDE:
            archive.writestr(zipfile.ZipInfo(f"kgneo/{name}.cypher"), _query("browser", name))
    return stream.getvalue()


def write(folder: Path, with_app: bool = False) -> list[Path]:
    files = {"style.grass": style().encode(), "guide.html": guide().encode(), "favourites.zip": favourites()}
    if with_app:
        files |= {path.name: path.read_bytes() for path in sorted((FOLDER / "app").glob("*.cypher"))}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if not (folder / name).exists() or (folder / name).read_bytes() != content:
                (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(message("common.cannot_write_folder", folder=folder, cause=error.strerror)) from error
    return [folder / name for name in files]
