"""The fitted recommender: made from the graph and its log, stored in the graph, and read back."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.maths import vectors
from kgneo.maths.arrays import Column
from kgneo.recommend.blend import BEHAVIOUR, Blend
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.items import Items, gather
from kgneo.store import log, models, projection
from kgneo.store.connection import Store
from kgneo.store.models import Model

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour


@dataclass
class Recommender:
    """`entities` is how many the graph had when it was fitted. `across` is what `across.fit` made."""

    items: Items
    blend: Blend
    across: dict[str, Column]
    entities: int

    def model(self) -> Model:
        found, blend = self.items.catalogue.model(), self.blend
        found.data |= {"labels": self.items.labels, "entities": self.entities}
        # Reading the model is most of a command's time, so its large arrays are stored at half precision.
        found.arrays |= {name: getattr(blend, name).astype(np.float16) for name in ("tastes", "foretold")}
        found.arrays |= {"counts": blend.counts, "weights": blend.weights}
        found.arrays |= {f"across {name}": one for name, one in self.across.items()} | {"domains": self.items.domains}
        for name, rows in blend.matrices.items():
            found.arrays |= vectors.packed(name, rows, np.float16)
        return found

    @classmethod
    def read(cls, model: Model, standing: Model) -> "Recommender":
        catalogue, arrays = Catalogue.read(model), model.arrays
        matrices = {name: vectors.unpacked(name, arrays) for name, *_ in BEHAVIOUR}
        tastes, foretold = (arrays[name].astype(np.float32) for name in ("tastes", "foretold"))
        blend = Blend(
            catalogue, matrices, arrays["counts"], standing.arrays["standing"], tastes, foretold, arrays["weights"]
        )
        across = {name.removeprefix("across "): one for name, one in arrays.items() if name.startswith("across ")}
        return cls(Items(catalogue, model.data["labels"], arrays["domains"]), blend, across, model.data["entities"])


def tastes_of(known: "Behaviour", ids: list[str], ordered: bool = True) -> Interactions:
    """The log's tastes for some items, numbered as they are, by user and time."""
    from kgneo.recommend.tuning import in_order

    places = places_of(known, ids)[known.interactions.items]
    found = replace(known.interactions, items=places)[places >= 0]
    return in_order(found) if ordered else found


def places_of(known: "Behaviour", ids: list[str]) -> Column:
    """For each of the log's items, its place among the ids, or -1."""
    numbers = {one: at for at, one in enumerate(ids)}
    return np.array([numbers.get(one, -1) for one in known.items], np.int32)


def fit(items: Items, tastes: Interactions, entities: int) -> Recommender:
    from kgneo.memory import afford
    from kgneo.recommend import across, blend, tuning

    afford("Fitting the recommender", 150 * len(tastes) + 4_000 * len(items.domains))
    fitted = blend.fit(items.catalogue, tastes, tuning.tuned(items.catalogue, tastes))
    several = len(np.unique(items.domains)) > 1
    transfer = across.fit(blend.likes_of(tastes, len(items.domains)), items.domains) if several else {}
    return Recommender(items, fitted, transfer, entities)


def stored(store: Store) -> Recommender | None:
    def read() -> Recommender | None:
        model, standing = models.load_together(store, "recommender", "standing")
        return Recommender.read(model, standing) if model and standing and model.data else None

    return store.cached("recommender", read)


def recommender(store: Store, notes: list[str]) -> Recommender | None:
    """The one of the last build; or, for a log that has had none, one fitted now. None without a log."""
    if (found := stored(store)) or not log.live_state(store).size:
        return found

    def fit_now() -> Recommender | None:
        items, tastes = training_data(store)
        return fit(items, tastes, -1) if len(tastes) else None

    notes.append("The recommender was fitted for this call. `kgneo build` stores it, which makes calls quick.")
    return store.cached("recommender now", fit_now)


def training_data(store: Store) -> tuple[Items, Interactions]:
    from kgneo.events.behaviour import behaviour

    def pull() -> tuple[Items, Interactions]:
        known = behaviour(store)
        items = found.items if (found := stored(store)) else gather(store, projection.pull(store), known)
        return items, tastes_of(known, items.catalogue.ids)

    return store.cached(("training data", log.live_state(store).fingerprint), pull)
