"""Personal and secret columns of loaded tables."""

import shlex

from kgneo.ingest.keys import file_type, stated_type
from kgneo.ingest.readers import other_columns
from kgneo.ingest.stage import Stage
from kgneo.ingest.tables import Table
from kgneo.language.messages import message
from kgneo.store import sensitive
from kgneo.store.hidden import HiddenProperties
from kgneo.store.sensitive import Sensitivity


def leave_out_personal(table: Table) -> None:
    """Leave contact details out of a table that only its folder brought in: nobody chose to publish them."""
    owner, header = stated_type(table) or file_type(table), table.header
    allowed = (Sensitivity.NONE, Sensitivity.CONTACT) if sensitive.is_public(owner) else (Sensitivity.NONE,)
    left_out = []
    for at in other_columns(table):
        name = header.names[at]
        by_name, by_values = sensitive.of_name(name), sensitive.of_sample(owner, name, table.first_values(at))
        if by_name not in allowed or by_values not in allowed:
            header.headings[at] = header.headings[at]._replace(role="ignore")
            left_out.append(name)
    if left_out:
        table.notes.append(message("reading.personal_left_out", columns=", ".join(left_out)))


def hidden_notes(stage: Stage, hidden: HiddenProperties) -> list[str]:
    """A note on the staged attributes and facts' properties that are stored but shown nowhere, if there are any."""
    rules = {name: hidden.rule(name) for name in sorted(stage.attributes)}
    names = [name for name, rule in rules.items() if rule.everywhere and not rule.shown_on]
    if not names:
        return []
    return [message("adopt.hidden", properties=", ".join(names), example=shlex.quote(names[0]))]
