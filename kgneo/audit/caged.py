"""CAGED (Zhang and others, 2022): a right triple looks alike from its head's and from its tail's other triples."""

import numpy as np
import torch
from torch import Tensor, nn

from kgneo.maths.arrays import Column
from kgneo.maths.triples import Facts, Triples, triple_of

WIDTH = 32
NEIGHBOURS = 4
BATCH = 512
MARGIN = 0.5
CONTRAST = 0.1
# Training sees this many triples: the paper's one pass, for a graph of this size.
TRAINING_TRIPLES = 300_000
SCORING_BATCH = 4_000
# The paper's fixed threshold: 0.99 after a sigmoid of the distance.
DISTANCE_THRESHOLD = np.log(99)


class _Network(nn.Module):
    def __init__(self, facts: Facts) -> None:
        super().__init__()
        self.vectors = nn.Embedding(facts.size + facts.relations, WIDTH, sparse=True)
        nn.init.uniform_(self.vectors.weight, -0.3, 0.3)
        self.encoder = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(3 * WIDTH, 2)
        self.offsets = torch.tensor([0, facts.size, 0])

    def forward(self, triples: Tensor) -> Tensor:
        """Each row is a triple, then its head's neighbours and its tail's. Returns how wrong each looks."""
        embedded = self.vectors(triples + self.offsets)
        encoded = embedded + self.encoder(embedded.flatten(0, 1))[0].view_as(embedded)
        head, relation, tail = nn.functional.normalize(encoded[:, 0], dim=-1).unbind(1)
        flat = encoded.flatten(2)
        own, others = self.attention(flat).unbind(-1)
        weights = nn.functional.leaky_relu(own[:, :1] + others[:, 1:], 0.2).view(-1, 2, NEIGHBOURS).softmax(-1)
        views = (weights[..., None] * flat[:, 1:].view(len(flat), 2, NEIGHBOURS, -1)).sum(2)
        distance: Tensor = (head + relation - tail).norm(dim=-1) + CONTRAST * (views[:, 0] - views[:, 1]).norm(dim=-1)
        return distance


def _with_neighbours(facts: Facts, triples: Triples, rng: np.random.Generator) -> Tensor:
    """An entity with no facts has the triple itself for its neighbours."""
    starts, _, neighbours, steps = facts.adjacency
    ends = np.repeat(triples[:, [0, 2]], NEIGHBOURS, axis=1)
    index = np.minimum(starts[ends] + (rng.random(ends.shape) * facts.degrees[ends]).astype(int), len(steps) - 1)
    sampled = triple_of(ends, steps[index], neighbours[index])
    sampled = np.where((facts.degrees[ends] > 0)[..., None], sampled, triples[:, None])
    return torch.from_numpy(np.concatenate([triples[:, None], sampled], 1).astype(np.int64))


def scores(facts: Facts, queries: Triples, seed: int) -> Column:
    """Higher is more plausible. 0 is the paper's fixed threshold."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    network = _Network(facts)
    dense = [*network.encoder.parameters(), *network.attention.parameters()]
    optimisers = [torch.optim.Adagrad(network.vectors.parameters(), 0.2), torch.optim.Adam(dense, 0.003)]
    for _ in range(max(20, min(TRAINING_TRIPLES, 20 * len(facts.triples)) // BATCH)):
        true = facts.triples[rng.integers(len(facts.triples), size=BATCH)]
        false, rows = facts.corrupt(true, "uniform", rng)
        right, wrong = network(_with_neighbours(facts, np.vstack([true[rows], false]), rng)).view(2, -1)
        network.zero_grad()
        (MARGIN + right - wrong).relu().sum().backward()
        with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
            for optimiser in optimisers:
                optimiser.step()
    with torch.no_grad():
        pages = (
            network(_with_neighbours(facts, queries[index : index + SCORING_BATCH], rng))
            for index in range(0, len(queries), SCORING_BATCH)
        )
        return np.asarray(DISTANCE_THRESHOLD - torch.cat([torch.zeros(0), *pages]).numpy())
