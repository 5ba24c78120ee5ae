"""What a log and dates add to the ranking of search results: heat, past clicks for the query, and freshness."""

import datetime
import re
import unicodedata
from collections import defaultdict
from typing import Any

import numpy as np

from kgneo.events.rules import CLICK_HALF_LIFE
from kgneo.maths.arrays import Floats
from kgneo.queries import query
from kgneo.search.past_queries import past_queries
from kgneo.store import models, naming
from kgneo.store.connection import Store

# The clicks of this very query are no feature for a trained model, which learns from them.
WEIGHTS = {"heat": 1.0, "fresh": 1.5, "named_year": 3.0}
CLICKS_WEIGHT = 2.0
FRESH_HALF_LIFE = 1.0
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def clicked(store: Store, text: str) -> dict[str, float]:
    """Each item's share of the users who clicked for this query, each halved for every month since.

    The users of a near query count by the square of its nearness.
    """
    built = store.cached("behaviour built", lambda: models.load(store, "behaviour"))
    if not (built and built.data["queries"]):
        return {}
    nearness = past_queries(store).near(text) | {" ".join(text.lower().split()): 1.0}
    recent: dict[str, float] = defaultdict(float)
    for asked, item, users, time in store.value(query("search/clicked"), texts=list(nearness)):
        decay = 0.5 ** ((built.data["end"] - time) / CLICK_HALF_LIFE if time else 0)
        recent[item] += users * decay * nearness[asked] ** 2
    total = sum(recent.values()) + 3
    return {item: users / total for item, users in recent.items()}


def codes(text: str) -> list[str]:
    """The ids that a query may be, in any case, if it is one word with a digit, as a product's code is."""
    code = unicodedata.normalize("NFKC", text).strip()
    if len(code.split()) != 1 or not any(character.isdigit() for character in code):
        return []
    return list(dict.fromkeys([code, code.upper(), code.lower()]))


def _year(value: Any) -> float:
    """A date as a year with its fraction; NaN for anything else."""
    value = naming.native(max(naming.as_list(value), key=str, default=None))
    if isinstance(value, datetime.date):
        return value.year + (value.timetuple().tm_yday - 1) / 366
    found = _YEAR.match(str(value))
    return float(found[0]) if found else np.nan


def features(text: str, heats: list[float], dates: list[Any], matches: Floats) -> Floats:
    """A column for each of WEIGHTS. They count in so far as an entity `matches` the query's words.

    A query that names the year of one of its matches wants that year, not what is new or hot.
    """
    years, heat = np.array([_year(one) for one in dates]), np.log1p(heats)
    close = (matches / max(matches.max(initial=0), 1e-9)) ** 2
    named = np.isin(np.floor(years), [int(one) for one in _YEAR.findall(text)])
    newest = np.nanmax(years[close > 0.5], initial=0)
    fresh = np.nan_to_num(0.5 ** (np.maximum(newest - years, 0) / FRESH_HALF_LIFE))
    heat = heat / max(heat.max(initial=0), 1)
    timely = not _YEAR.search(text)
    return np.asarray(np.transpose([heat * timely, fresh * timely, named]) * close[:, None])
