"""The fitted recommender: made from the graph and its log, stored in the graph, and read back."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kgneo.events.interactions import Interactions
from kgneo.language.messages import message
from kgneo.maths import vectors
from kgneo.maths.arrays import Column
from kgneo.recommend import blend, cross_domain, signals
from kgneo.recommend.blend import Blend
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.items import Items, gather
from kgneo.recommend.matrices import like_matrix
from kgneo.recommend.splitting import by_user_and_time
from kgneo.recommend.task import Task, Timeline
from kgneo.store import log, models, projection
from kgneo.store.connection import Store
from kgneo.store.models import Model

if TYPE_CHECKING:
    from kgneo.events.behaviour import Behaviour

# The stored models' names. The items' statistics are apart, since a build may renew them without a new fit.
MODEL_NAME, STATISTICS_NAME = "recommender", "standing"
# Rough bounds on the memory of a fit.
BYTES_PER_INTERACTION, BYTES_PER_ITEM = 150, 4_000
_TRANSFER = "transfer "


@dataclass
class Recommender:
    """`transfer` is what `cross_domain.fit` made. `entities` is how many the graph had at the fit."""

    items: Items
    blend: Blend
    transfer: dict[str, Column]
    entities: int

    def model(self) -> Model:
        model = self.items.catalogue.model()
        model.data |= {"labels": self.items.labels, "entities": self.entities, "version": signals.version()}
        model.data["task"] = asdict(self.blend.task) if self.blend.task else None
        # Reading the model is most of a command's time, so its large arrays are stored at half precision.
        model.arrays |= {
            "item_factors": self.blend.item_factors.astype(np.float16),
            "content_projection": self.blend.content_projection.astype(np.float16),
            "like_counts": self.blend.like_counts,
            "weights": self.blend.weights,
            "domains": self.items.domains,
        }
        model.arrays |= {_TRANSFER + name: array for name, array in self.transfer.items()}
        for name, matrix in self.blend.matrices.items():
            model.arrays |= vectors.packed(name, matrix, np.float16)
        return model

    @classmethod
    def read(cls, model: Model, statistics: Model) -> "Recommender":
        catalogue, arrays = Catalogue.read(model), model.arrays
        fitted = Blend(
            catalogue,
            matrices={name: vectors.unpacked(name, arrays) for name in signals.MATRICES},
            like_counts=arrays["like_counts"],
            statistics=statistics.arrays,
            item_factors=arrays["item_factors"].astype(np.float32),
            content_projection=arrays["content_projection"].astype(np.float32),
            weights=arrays["weights"],
            now=statistics.data["now"],
            task=Task(**model.data["task"]) if model.data["task"] else None,
        )
        transfer = {name.removeprefix(_TRANSFER): arrays[name] for name in arrays if name.startswith(_TRANSFER)}
        return cls(Items(catalogue, model.data["labels"], arrays["domains"]), fitted, transfer, model.data["entities"])


def renumbering(behaviour: "Behaviour", ids: list[str]) -> Column:
    """For each of the log's items, its position among the ids, or -1."""
    numbers = {item: row for row, item in enumerate(ids)}
    return np.array([numbers.get(item, -1) for item in behaviour.items], np.int32)


def interactions_with(behaviour: "Behaviour", ids: list[str]) -> Interactions:
    """The log's interactions with some items, which are numbered by their positions among the ids."""
    return _renumbered(behaviour.interactions, renumbering(behaviour, ids))


def timeline_of(behaviour: "Behaviour", ids: list[str]) -> Timeline:
    """As `interactions_with`, event by event."""
    return Timeline(_renumbered(behaviour.single_events(), renumbering(behaviour, ids)), behaviour.actions)


def _renumbered(rows: Interactions, numbers: Column) -> Interactions:
    items = numbers[rows.items]
    return replace(rows, items=items)[items >= 0]


def tuned_blend(catalogue: Catalogue, interactions: Interactions, timeline: Timeline | None) -> Blend:
    """Tuned by time where the timeline allows it, and else on the last fifth of users' likes."""
    from kgneo.recommend import time_tuning, tuning

    if timeline and (task := timeline.task()):
        return blend.fit(catalogue, interactions, *time_tuning.tune(catalogue, timeline, task))
    return blend.fit(catalogue, interactions, tuning.tune(catalogue, interactions))


def fit(items: Items, interactions: Interactions, entities: int, timeline: Timeline | None = None) -> Recommender:
    """`interactions` are sorted by user and time, and `timeline` has the events behind them."""
    from kgneo.memory import afford

    n_items = len(items.domains)
    afford(message("recommend.job_fit"), BYTES_PER_INTERACTION * len(interactions) + BYTES_PER_ITEM * n_items)
    fitted = tuned_blend(items.catalogue, interactions, timeline)
    transfer = {}
    if len(np.unique(items.domains)) > 1:
        transfer = cross_domain.fit(like_matrix(interactions, n_items), items.domains)
    return Recommender(items, fitted, transfer, entities)


def stored(store: Store) -> Recommender | None:
    """The model of the last build. One that was fitted to another list of signals cannot be read, and is none."""

    def read() -> Recommender | None:
        model, statistics = models.load_together(store, MODEL_NAME, STATISTICS_NAME)
        if model is None or statistics is None or model.data.get("version") != signals.version():
            return None
        return Recommender.read(model, statistics)

    return store.cached("recommender", read)


def recommender(store: Store, notes: list[str]) -> Recommender | None:
    """The stored model; or, where there is none, one that is fitted now. None without a log."""
    if (model := stored(store)) or not log.live_state(store).size:
        return model

    def fit_now() -> Recommender | None:
        from kgneo.events.behaviour import behaviour

        items, interactions = training_data(store)
        if not len(interactions):
            return None
        return fit(items, interactions, -1, timeline_of(behaviour(store), items.catalogue.ids))

    notes.append(message("recommend.fitted_now"))
    return store.cached("recommender now", fit_now)


def training_data(store: Store) -> tuple[Items, Interactions]:
    """The items, and the whole log's interactions with them, sorted by user and time."""
    from kgneo.events.behaviour import behaviour

    def pull() -> tuple[Items, Interactions]:
        whole_log, model = behaviour(store), stored(store)
        items = model.items if model else gather(store, projection.pull(store), whole_log)
        return items, by_user_and_time(interactions_with(whole_log, items.catalogue.ids))

    return store.cached(("training data", log.live_state(store).fingerprint), pull)
