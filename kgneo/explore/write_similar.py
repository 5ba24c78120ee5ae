"""Each entity's nearest by Jaccard, as scored relationships."""

import numpy as np

from kgneo import limits
from kgneo.maths.top_jaccard import affordable_hub, top_jaccard, undirected
from kgneo.parallel import Map
from kgneo.store.derived import Ends, Links
from kgneo.store.projection import Projection

TOP = 10


def similar_links(graph: Projection, each: Map) -> Links:
    adjacency = undirected(graph.heads, graph.tails, len(graph.ids))
    best, scores = top_jaccard(adjacency, TOP, affordable_hub(adjacency, limits.HUB_DEGREE), each)
    rows, ranks = np.nonzero(best >= 0)
    heads, tails = (Ends("KgEntity", graph.ids, places) for places in (rows, best[rows, ranks]))
    return Links("KG_SIMILAR", heads, tails, {"kg_score": scores[rows, ranks]})
