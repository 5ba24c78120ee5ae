"""How a table says that a fact is right or wrong."""

import json

from kgneo.ingest.stage import Stage
from kgneo.language.fold import key as folded
from kgneo.results import TableReport

RIGHT = frozenset("1 1.0 true t yes y right correct ok 对 是 正确 √ ✓".split())
WRONG = frozenset("0 0.0 -1 false f no n wrong incorrect 错 否 错误 不对 × ✗".split())
LABELS = "label right correct judgement verdict 标签 判断"
SHEET = ("head", "relation", "tail", "head_name", "relation_name", "tail_name")


def spares_some(stage: Stage, report: TableReport) -> bool:
    """Whether a table that was read as facts has a column of verdicts, by which not all of them are wrong."""
    columns = [name for name, use in report.columns.items() if use == "property"]
    judging = {name for name in columns if any(word in folded(name) for word in LABELS.split())}
    properties = (pair for *_, own in stage.facts() if own and judging for pair in json.loads(own))
    labels = [text.lower() for field, text in properties if stage.fields[field].name in judging]
    is_sheet = judging and (SHEET[-1] in columns or not (RIGHT | WRONG).isdisjoint(labels))
    return bool(is_sheet) and sum(label in WRONG for label in labels) < report.rows
