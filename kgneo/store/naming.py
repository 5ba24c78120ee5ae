"""How the user's types, relations and attributes are spelled in Neo4j, and how a node is read."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kgneo.language.words import local_name

_OUR_LABEL = re.compile(r"_*Kg[A-Z]")
_OUR_TYPE = re.compile(r"_*KG_")
_DAY, _DAYS_IN_400_YEARS = 86_400, 146_097
ROLES = ("name", "aliases", "description")


def label(type_id: str) -> str:
    """The label of a type. One that could be taken for ours gains an underscore."""
    return "_" + type_id if _OUR_LABEL.match(type_id) else type_id


def types(labels: list[str]) -> list[str]:
    """The types that a node's labels stand for."""
    ours = [(one, _OUR_LABEL.match(one)) for one in labels]
    return sorted(one[1:] if clash else one for one, clash in ours if not clash or one[0] == "_")


def relationship_type(relation: str) -> str:
    return "_" + relation if _OUR_TYPE.match(relation) else relation


def relation(relationship_type: str) -> str:
    return relationship_type.removeprefix("_") if _OUR_TYPE.match(relationship_type) else relationship_type


def as_list(value: Any) -> list[Any]:
    """A property's values. One value is stored bare, and several as a list."""
    return [] if value is None else value if isinstance(value, list) else [value]


def native(value: Any) -> Any:
    """A stored value with Python's own date types."""
    if type(value) is list:
        return [native(one) for one in value]
    if hasattr(value, "raw_data"):
        return _distant_time(value.raw_data)
    return value.to_native() if hasattr(value, "to_native") else value


def _distant_time(structure: Any) -> str:
    """ISO text for a time outside the years 1 to 9999, which the driver hands over as Bolt's own structure.

    Its first field counts days for a date, and otherwise seconds, since 1970. The calendar repeats every 400 years.
    """
    is_date = structure.tag == b"D"
    cycles, seconds = divmod(structure.fields[0] * (_DAY if is_date else 1), _DAYS_IN_400_YEARS * _DAY)
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
    year = moment.year + 400 * cycles
    date = (f"{year:04}" if 0 <= year <= datetime.MAXYEAR else f"{year:+05}") + f"{moment:-%m-%d}"
    return date if is_date else f"{date}T{moment:%H:%M:%S}{'' if structure.tag == b'd' else 'Z'}"


def display(name: Any) -> str:
    """A name as `{{name n}}` returns it: on an adopted node it may be a number or a list."""
    return str(next(iter(as_list(name)), ""))


def default_name(entity_id: str) -> str:
    """The name of an entity that was given none: its id, or the end of an IRI."""
    if "://" not in entity_id:
        return entity_id
    from urllib.parse import unquote

    return unquote(local_name(entity_id)).replace("_", " ")


@dataclass(frozen=True)
class Layout:
    """Which properties hold the names and description of one label's nodes.

    A property followed by `@` and a language tag, such as `name@zh`, holds the same in that language.
    """

    name: str = "name"
    aliases: str = "aliases"
    description: str = "description"
    id: str | None = None
    id_prefix: str = ""

    def role(self, key: str) -> str | None:
        """`name`, `aliases` or `description` if the property is one of those, in any language."""
        base = key.partition("@")[0]
        return next((role for role in ROLES if getattr(self, role) in (key, base)), None)

    def role_key(self, field: str) -> str:
        """The property of a field such as `name` or `description@zh`."""
        role, at, tag = field.partition("@")
        return f"{getattr(self, role)}{at}{tag}"

    def attribute_key(self, attribute: str) -> str:
        """The property of an attribute. One that clashes with a role or our prefix gains an underscore."""
        return "_" + attribute if self._clashes(attribute) else attribute

    def attributes(self, properties: Mapping[str, Any]) -> dict[str, Any]:
        """A node's attributes, under the names that the user gave them."""
        return {
            key[1:] if key[0] == "_" and self._clashes(key) else key: value
            for key, value in sorted(properties.items())
            if value is not None and not key.startswith("kg_") and not self.role(key)
        }

    def texts(self, properties: Mapping[str, Any], role: str, language: str = "") -> list[str]:
        """Every value of a role: those in `language`, then those with no language, then the rest."""
        own = getattr(self, role)
        keys = [key for key in properties if key == own or key.startswith(own + "@")]
        keys.sort(key=lambda key: (key != f"{own}@{language}", key != own, key))
        return list(dict.fromkeys(str(value) for key in keys for value in as_list(properties[key])))

    def _clashes(self, key: str) -> bool:
        bare = key.lstrip("_")
        return bare.startswith("kg_") or self.role(bare) is not None


# A fact's own properties have no roles: only our prefix is escaped.
FACT_LAYOUT = Layout(name="kg_", aliases="kg_", description="kg_")
