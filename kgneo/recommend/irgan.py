"""IRGAN's minimax game (Wang and others, 2017), from a pretrained generator."""

import numpy as np

from kgneo.errors import InputError
from kgneo.events.interactions import Interactions
from kgneo.ingest.labels import each
from kgneo.language.messages import message
from kgneo.maths.factorising import Factors
from kgneo.maths.vectors import Matrix
from kgneo.memory import afford
from kgneo.recommend.matrices import like_matrix
from kgneo.recommend.methods.scoring import Scorer
from kgneo.recommend.methods.trained import user_factor_scorer
from kgneo.recommend.validation import Split

# These were set by hand, and measured on MovieLens.
FACTORS = 10
PRETRAINING_EPOCHS, PRETRAINING_RATE, PRETRAINING_L2, PRETRAINING_NEGATIVES = 60, 0.03, 0.02, 5
ROUNDS, LEARNING_RATE = 10, 0.001
# In each round, the discriminator makes PASSES over each of its DRAWS of negatives, and then the generator learns.
DISCRIMINATOR_DRAWS, DISCRIMINATOR_PASSES, GENERATOR_PASSES = 20, 5, 50
SEEDS_PER_ROUND = 100
# The generator's softmax reads every item for every user, in each of its 500 passes.
MAX_CELLS = 30_000_000
BYTES_PER_INTERACTION = 100


def scorer(generator: Factors, users: list[str]) -> Scorer:
    return user_factor_scorer(dict(zip(users, generator.users, strict=False)), generator.items, generator.biases, {})


def pretrained(likes: Matrix) -> Factors:
    """BPR with dynamic negative sampling, at a rate that falls to 0."""
    factors = Factors.start(likes, FACTORS)
    for epoch in range(PRETRAINING_EPOCHS):
        rate = PRETRAINING_RATE * (1 - epoch / PRETRAINING_EPOCHS)
        factors.bpr(likes, rate, PRETRAINING_L2, PRETRAINING_NEGATIVES, epoch)
    return factors


def _play(likes: Matrix, pairwise: bool, rounds: int) -> list[Factors]:
    """The generator at its start, and after each round."""
    generators, discriminator = [pretrained(likes)], Factors.start(likes, FACTORS, seed=1)
    for round_number in each(range(rounds), message("progress.playing")):
        generator, seed = generators[-1].copy(), SEEDS_PER_ROUND * round_number
        for draw in range(DISCRIMINATOR_DRAWS):
            discriminator.discriminate(generator, likes, DISCRIMINATOR_PASSES, LEARNING_RATE, pairwise, seed + draw)
        for step in range(GENERATOR_PASSES):
            generator.generate(discriminator, likes, LEARNING_RATE, pairwise, seed + step)
        generators.append(generator)
    return generators


def fit(split: Split, interactions: Interactions, method: str) -> tuple[Factors, list[list[float]]]:
    """The generator for all the interactions, after the round that did best on the split; and each round's NDCGs."""
    n_items, pairwise = len(split.catalogue.ids), method.endswith("pairwise")
    if (cells := len(split.users) * n_items) > MAX_CELLS:
        raise InputError(message("recommend.irgan_too_large", limit=MAX_CELLS, cells=cells))
    afford("IRGAN", BYTES_PER_INTERACTION * len(interactions))
    generators = _play(like_matrix(split.train, n_items), pairwise, ROUNDS)
    ndcgs = [split.ndcgs(split.scorer_lists(scorer(generator, split.users))) for generator in generators]
    return _play(like_matrix(interactions, n_items), pairwise, best_round(ndcgs))[-1], ndcgs


def best_round(ndcgs: list[list[float]]) -> int:
    return int(np.argmax(np.mean(ndcgs, 1)))
