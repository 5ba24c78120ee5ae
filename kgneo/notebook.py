"""Results as tables: for a notebook, and for pandas."""

from html import escape
from typing import Any

ROWS_SHOWN = 100


def records(content: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each result; for anything else, a row for each of its fields."""
    if "results" in content:
        return [
            row | {"reasons": "; ".join(one["text"] for one in row["reasons"] if one["value"] > 0)}
            for row in content["results"]
        ]
    return [{"name": name, "value": value} for name, value in content.get("counts", content).items()]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value[:5])) + ", …" * (len(value) > 5)
    if isinstance(value, dict):
        return _cell(next((value[name] for name in ("name", "tail_name", "text") if name in value), str(value)))
    return "" if value is None else escape(f"{value:.4g}" if isinstance(value, float) else str(value))


def html(content: dict[str, Any]) -> str:
    rows = records(content)[:ROWS_SHOWN]
    lines = [f"<tr>{''.join(f'<th>{escape(name)}</th>' for name in row)}</tr>" for row in rows[:1]]
    lines += [f"<tr>{''.join(f'<td>{_cell(one)}</td>' for one in row.values())}</tr>" for row in rows]
    headline = (content.get("answer") or {}).get("text") or (content.get("unanswered") or {}).get("why")
    answer = f"<p><b>{escape(headline)}</b></p>" if headline else ""
    return f"{answer}<table>{''.join(lines)}</table>" + "".join(
        f"<p>{escape(note)}</p>" for note in content.get("notes", ())
    )
