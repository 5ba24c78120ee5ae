"""An audit as one HTML file, with its plots drawn inline."""

import math
from html import escape
from pathlib import Path

from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.language.wording import sentence
from kgneo.results import Audit, Suspect

RELATIONS_SHOWN = 25
_STYLE = """body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#1c2430}
table{border-collapse:collapse;width:100%}td,th{padding:.4rem .6rem;border-bottom:1px solid #dde;text-align:left;
vertical-align:top}svg{max-width:100%}svg text{font-size:12px;fill:#455}rect{fill:#2f6fde}small{color:#566}"""


def _histogram(counts: list[int]) -> str:
    top = math.log1p(max(counts, default=0)) or 1
    bars = "".join(
        f'<rect x="{30 * at}" y="{140 - (height := 130 * math.log1p(count) / top):.0f}" '
        f'width="28" height="{height:.0f}">'
        f"<title>{count:,} facts</title></rect>"
        for at, count in enumerate(counts)
    )
    ticks = "".join(f'<text x="{582 * share:.0f}" y="156">{share:g}</text>' for share in (0, 0.25, 0.5, 0.75, 1))
    return f'<svg viewBox="0 0 600 160" width="600" role="img" aria-label="Facts by probability">{bars}{ticks}</svg>'


def _relations(found: Audit) -> str:
    rows = [one for one in found.relations if one["accuracy"] is not None][:RELATIONS_SHOWN]
    bars = "".join(
        f'<text x="250" y="{22 * at + 14}" text-anchor="end">{escape(one["name"][:38])}</text>'
        f'<rect x="260" y="{22 * at + 2}" width="{300 * one["accuracy"]:.0f}" height="16"/>'
        f'<text x="568" y="{22 * at + 14}">{one["accuracy"]:.1%} of {one["facts"]:,}</text>'
        for at, one in enumerate(rows)
    )
    return (
        f'<svg viewBox="0 0 700 {22 * len(rows)}" width="700" role="img" aria-label="Accuracy by relation">{bars}</svg>'
    )


def _row(one: Suspect) -> str:
    why = "<br>".join(escape(reason.text) for reason in one.reasons[:3] if reason.value > 0)
    likelier = escape(sentence(one.likelier, language(one.name))) if one.likelier else ""
    chance = "" if one.probability is None else f"{one.probability:.3f}"
    return f"<tr><td>{escape(one.name)}<td>{chance}<td><small>{why}</small><td>{likelier}"


def write(found: Audit, path: Path) -> None:
    headline = "no estimate" if found.accuracy is None else f"{found.accuracy:.1%}"
    span = f" ({found.interval[0]:.1%} to {found.interval[1]:.1%})" if found.interval else ""
    page = f"""<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Audit</title><style>{_STYLE}</style>
<h1>Accuracy: {headline}{span}</h1>
<p>{found.facts:,} facts, of which {found.unjudged:,} cannot be judged. Basis: {escape(found.basis)}.
{"".join(f"<p><small>{escape(note)}</small>" for note in found.notes)}
<h2>Facts by their probability of being right</h2><p><small>Heights are on a log scale.</small></p>
{_histogram(found.histogram)}
<h2>The least accurate relations</h2>{_relations(found)}
<h2>The most suspect facts</h2>
<table><tr><th>Fact<th>Probability<th>Why<th>Likelier{"".join(map(_row, found.results))}</table></html>"""
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
