"""The relational graph convolution that marks a query-title graph's tokens as in or out of the phrase."""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kgneo import neural
from kgneo.language.fold import fold
from kgneo.language.phrases import Words, squashed
from kgneo.language.words import STOP_WORDS, part_of_speech
from kgneo.trends import decoding
from kgneo.trends.labeller import Group, marked

LAYERS, WIDTH, BASES = 5, 48, 4
# Next in the query, next in a title, and a dependency; each with its reverse.
RELATIONS = 6
CODES = 2_000
# No script fits these; the best epoch is chosen on the user's examples.
DROPOUT, WORD_DROPOUT = 0.15, 0.3
MAX_TEXTS, BATCH, EPOCHS, VALIDATION_EVERY = 8, 64, 25, 10
START, END = "<", ">"


class Graph(NamedTuple):
    """`words` are the distinct tokens as typed, and `texts` the query and titles as their places."""

    words: list[str]
    texts: list[list[int]]
    codes: Tensor
    edges: Tensor


def graph_of(group: Group) -> Graph:
    nodes, words = {START: 0, END: 1}, [START, END]
    texts = []
    for typed in group.texts[:MAX_TEXTS]:
        words += [
            word for folded, word in dict(zip(map(fold, typed), typed, strict=True)).items() if folded not in nodes
        ]
        texts.append([nodes.setdefault(fold(word), len(nodes)) for word in typed])
    edges = torch.zeros(RELATIONS, len(nodes), len(nodes))
    for index, (text, typed) in enumerate(zip(texts, group.texts, strict=False)):
        for first, second in pairwise([0, *text, 1]):
            edges[2 * (index > 0), first, second] = edges[2 * (index > 0) + 1, second, first] = 1
        for head, dependant in decoding.dependencies(typed):
            if not edges[:, text[head], text[dependant]].any():
                edges[4, text[head], text[dependant]] = edges[5, text[dependant], text[head]] = 1
    asked, core = squashed(group.query), squashed(group.core)
    closed = {
        fold(text[index]) for text in group.texts for index in range(len(text)) if group.patterns.closing(text, index)
    }
    codes = []
    for node, word in enumerate(nodes):
        place = texts[0].index(node) if node in texts[0] else -1
        share = sum(word in title for title in group.titles) / max(len(group.titles), 1)
        traits = (
            f"word {word}",
            f"tag {part_of_speech(word)} {word in STOP_WORDS} {min(len(word), 4)}",
            f"place {min(place, 6)} {min(len(texts[0]) - place, 3) * (place >= 0)}",
            f"in {word in asked} {word in core} {word in closed} {round(2 * share + 0.49)}",
            f"count {min(sum(text.count(node) for text in texts[1:]), 4)} {min(len(texts), 4)} "
            f"{bool(set(word) & set(asked))}",
        )
        codes.append([zlib.crc32(trait.encode()) % CODES + CODES * (index > 0) for index, trait in enumerate(traits)])
    return Graph(words, texts, torch.tensor(codes), edges / edges.sum(2, keepdim=True).clamp(min=1))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.traits, self.drop, self.out = nn.Embedding(2 * CODES, WIDTH), nn.Dropout(DROPOUT), nn.Linear(WIDTH, 1)
        nn.init.normal_(self.traits.weight, 0, 0.1)
        self.own = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(LAYERS))
        self.bases = nn.ModuleList(nn.Linear(BASES * WIDTH, WIDTH, bias=False) for _ in range(LAYERS))
        self.shares = nn.Parameter(torch.randn(LAYERS, BASES, RELATIONS) * 0.7)

    def forward(self, graphs: Sequence[Graph]) -> Tensor:
        """The log-odds that each node is in the phrase. Each relation's matrix is a blend of shared bases."""
        codes = neural.padded([graph.codes for graph in graphs])
        size = codes.shape[1]
        edges = torch.stack([nn.functional.pad(graph.edges, (0, size - len(graph.words)) * 2) for graph in graphs])
        if self.training:
            codes[..., 0] *= torch.rand(codes.shape[:2]) > WORD_DROPOUT
        hidden = self.traits(codes).sum(2)
        for own, bases, shares in zip(self.own, self.bases, self.shares, strict=True):
            passed = torch.einsum("kr,brij->bikj", shares, edges).flatten(1, 2) @ hidden
            hidden = hidden + self.drop((own(hidden) + bases(passed.view(len(graphs), size, -1))).relu())
        return self.out(hidden)[..., 0]  # type: ignore[no-any-return]

    @torch.no_grad()
    def phrases(self, graphs: Sequence[Graph]) -> list[Words]:
        phrases = []
        for start in range(0, len(graphs), BATCH):
            for graph, odds in zip(
                graphs[start : start + BATCH], self(graphs[start : start + BATCH]).tolist(), strict=True
            ):
                chosen = {node for node in range(2, len(graph.words)) if odds[node] > 0}
                phrases.append(tuple(graph.words[node] for node in decoding.order(graph.texts, chosen)))
        return phrases


def targets(group: Group, graph: Graph, concept: str) -> Tensor:
    """The words of the first text that spells the concept; failing that, those that stand in it, the query's first."""
    labels = torch.zeros(len(graph.words))
    for text, typed in zip(graph.texts, group.texts, strict=False):
        if marks := marked(typed, concept, whole=True):
            labels[[node for node, mark in zip(text, marks, strict=True) if mark]] = 1
            return labels
    for node, word in enumerate(map(fold, graph.words)):
        if word in concept:
            labels[node], concept = 1, concept.replace(word, "\0", 1)
    return labels


def fit(examples: Sequence[tuple[Group, str]]) -> tuple[Network, int, float]:
    """The network at its best epoch on a tenth of the examples, that epoch, and its exact matches there."""
    torch.manual_seed(0)
    graphs, network = [graph_of(group) for group, _ in examples], Network()
    rows = [(graph, targets(group, graph, right)) for graph, (group, right) in zip(graphs, examples, strict=True)]

    def loss(batch: Sequence[tuple[Graph, Tensor]]) -> Tensor:
        wanted = neural.padded([labels for _, labels in batch], -1)
        return nn.functional.binary_cross_entropy_with_logits(
            network([graph for graph, _ in batch])[wanted >= 0], wanted[wanted >= 0]
        )

    def validate() -> float:
        pairs = zip(network.phrases(graphs[::VALIDATION_EVERY]), examples[::VALIDATION_EVERY], strict=True)
        return sum(squashed(phrase) == right for phrase, (_, right) in pairs) / len(graphs[::VALIDATION_EVERY])

    training = [example for index, example in enumerate(rows) if index % VALIDATION_EVERY]
    return network, *neural.fit(network, training, loss, validate, EPOCHS, size=lambda example: len(example[1]))
