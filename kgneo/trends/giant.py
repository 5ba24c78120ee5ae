"""GIANT as a method of `concept`: training its network, and using the stored one."""

from typing import Any

from kgneo.errors import InputError
from kgneo.extras import require
from kgneo.language.messages import message
from kgneo.language.phrases import Words
from kgneo.results import Report
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing
from kgneo.trends.labeller import Group


def train(store: Store, examples: list[tuple[Group, str]]) -> Report:
    require("torch", "neural", "--method giant")
    from kgneo import neural
    from kgneo.trends import rgcn

    network, epoch, exact = rgcn.fit(examples)
    with writing(store) as writer:
        writer.write(models.save("giant", models.Model(arrays=neural.arrays_of(network))))
    return Report({"queries": len(examples), "epoch": epoch, "validation_exact": round(exact, 3)})


def mined_phrase(store: Store, group: Group) -> Words:
    require("torch", "neural", "--method giant")
    from kgneo import neural
    from kgneo.trends import rgcn

    def read() -> Any:
        if (model := models.load(store, "giant")) is None:
            raise InputError(message("trends.giant_not_trained"))
        neural.restore(network := rgcn.Network(), model.arrays)
        return network

    phrase: Words = store.cached("giant", read).phrases([rgcn.graph_of(group)])[0]
    return phrase
