"""An audit as one HTML file, with its plots drawn inline."""

import math
from html import escape
from pathlib import Path

from kgneo.errors import InputError
from kgneo.language.fold import language
from kgneo.language.messages import message, say, translate
from kgneo.language.wording import sentence
from kgneo.results import Audit, Suspect

RELATIONS_SHOWN = 25
_STYLE = """body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#1c2430}
table{border-collapse:collapse;width:100%}td,th{padding:.4rem .6rem;border-bottom:1px solid #dde;text-align:left;
vertical-align:top}svg{max-width:100%}svg text{font-size:12px;fill:#455}rect{fill:#2f6fde}small{color:#566}"""


def _histogram(counts: list[int], lang: str) -> str:
    top = math.log1p(max(counts, default=0)) or 1
    bars = "".join(
        f'<rect x="{30 * at}" y="{140 - (height := 130 * math.log1p(count) / top):.0f}" '
        f'width="28" height="{height:.0f}">'
        f"<title>{say('audit.report_facts', lang, count=count)}</title></rect>"
        for at, count in enumerate(counts)
    )
    ticks = "".join(f'<text x="{582 * share:.0f}" y="156">{share:g}</text>' for share in (0, 0.25, 0.5, 0.75, 1))
    label = say("audit.report_histogram_label", lang)
    return f'<svg viewBox="0 0 600 160" width="600" role="img" aria-label="{label}">{bars}{ticks}</svg>'


def _relations(audit: Audit, lang: str) -> str:
    rows = [row for row in audit.relations if row["accuracy"] is not None][:RELATIONS_SHOWN]
    bars = "".join(
        f'<text x="250" y="{22 * at + 14}" text-anchor="end">{escape(row["name"][:38])}</text>'
        f'<rect x="260" y="{22 * at + 2}" width="{300 * row["accuracy"]:.0f}" height="16"/>'
        f'<text x="568" y="{22 * at + 14}">{say("audit.report_share_of", lang, **row)}</text>'
        for at, row in enumerate(rows)
    )
    label = say("audit.report_relations_label", lang)
    return f'<svg viewBox="0 0 700 {22 * len(rows)}" width="700" role="img" aria-label="{label}">{bars}</svg>'


def _row(suspect: Suspect) -> str:
    why = "<br>".join(escape(reason.text) for reason in suspect.reasons[:3] if reason.value > 0)
    likelier = escape(sentence(suspect.likelier, language(suspect.name))) if suspect.likelier else ""
    chance = "" if suspect.probability is None else f"{suspect.probability:.3f}"
    return f"<tr><td>{escape(suspect.name)}<td>{chance}<td><small>{why}</small><td>{likelier}"


def write(audit: Audit, path: Path, lang: str) -> None:
    def text(name: str, **values: object) -> str:
        return escape(say(f"audit.report_{name}", lang, **values))

    accuracy = message("audit.report_no_estimate") if audit.accuracy is None else f"{audit.accuracy:.1%}"
    interval = text("interval", low=audit.interval[0], high=audit.interval[1]) if audit.interval else ""
    headings = "".join(f"<th>{text(name)}" for name in ("fact", "probability", "why", "likelier"))
    page = f"""<!doctype html><html lang="{lang}"><meta charset="utf-8">\
<meta name="viewport" content="width=device-width">
<title>{text("title")}</title><style>{_STYLE}</style>
<h1>{text("accuracy", accuracy=accuracy)}{interval}</h1>
<p>{text("counts", facts=audit.facts, unjudged=audit.unjudged, basis=audit.basis)}
{"".join(f"<p><small>{escape(translate(note, lang))}</small>" for note in audit.notes)}
<h2>{text("histogram")}</h2><p><small>{text("log_scale")}</small></p>
{_histogram(audit.histogram, lang)}
<h2>{text("relations")}</h2>{_relations(audit, lang)}
<h2>{text("suspects")}</h2>
<table><tr>{headings}{"".join(map(_row, audit.results))}</table></html>"""
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise InputError(message("audit.cannot_write", path=path, cause=error.strerror)) from error
