"""Score a path by specificity, connectivity and cohesiveness (Aggarwal, Bhatia and Misra, 2016)."""

import numpy as np

from kgneo.maths.arrays import Floats


def path_factors(doc_counts: Floats, steps: Floats, skips: Floats, literal: bool = False) -> Floats:
    """The three factors of each path's score, as columns. All the paths have one length.

    One row to a path: `doc_counts` for each entity, `steps` the cosine of each pair of consecutive entities'
    unit vectors, and `skips` that of each pair two apart. The published (`literal`) form sums the terms, so
    detours win and the direction matters; the default takes means, over both directions.
    """
    specificity = np.log1p(1 / np.maximum(doc_counts, 1))
    first, second = steps[:, :-1], steps[:, 1:]
    # cos(v1 + v2, v3), from the cosines of unit vectors.
    forward = (skips + second) / np.sqrt(2 + 2 * first)
    if literal:
        return np.column_stack([specificity.sum(1), steps.sum(1), forward.sum(1)])
    backward = (skips + first) / np.sqrt(2 + 2 * second)
    cohesiveness = (forward + backward).mean(1) / 2 if skips.size else np.ones(len(steps))
    return np.column_stack([specificity.mean(1), steps.mean(1), cohesiveness])
