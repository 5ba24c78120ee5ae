"""The Neural Knowledge Language Model (Ahn and others, 2016), and the plain LSTM that it is measured against."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kgneo import neural
from kgneo.describe.alignment import NOT_A_FACT, OBJECT_TOKENS, Topic, align

UNKNOWN, END = 0, 1
# The sizes and rates here are small enough to train on a CPU. Only the number of epochs is chosen on the user's texts.
MAX_WORDS, MIN_COUNT = 5_000, 3
HIDDEN, WORD, POSITION, RELATION, OBJECT = 192, 96, 24, 32, 32
LENGTH, HEAD_HIDDEN = 8, 128
FACT = RELATION + OBJECT + LENGTH
EPOCHS, BATCH, SCORING_BATCH = 14, 24, 64
LEARNING_RATE, DROPOUT, INITIAL_DEVIATION = 0.005, 0.3, 0.2
# The gain on the learnt biases for a fact's state and for the next position.
BIAS_GAIN = 3


@dataclass
class Vocabulary:
    """From the training texts alone. The first of each list stands for anything else."""

    words: list[str]
    relations: list[str]
    entities: list[str]

    @classmethod
    def of(cls, topics: Sequence[Topic], entities: list[str]) -> "Vocabulary":
        counts = Counter(word for topic in topics for text in topic.texts for word in text)
        words = [word for word, count in counts.most_common(MAX_WORDS) if count >= MIN_COUNT]
        relations = Counter(fact.relation for topic in topics for fact in topic.facts)
        return cls(
            ["<unknown>", "<end>", *words],
            ["<other>", *sorted(relation for relation, count in relations.items() if count > 1)],
            ["", *entities],
        )

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def relation_ids(self) -> dict[str, int]:
        return {relation: index for index, relation in enumerate(self.relations)}

    @cached_property
    def entity_ids(self) -> dict[str, int]:
        return {entity: index for index, entity in enumerate(self.entities)}

    def facts(self, topic: Topic) -> Tensor:
        """A row for each fact: its relation, its object, and the object's length."""
        return torch.tensor(
            [
                [self.relation_ids.get(fact.relation, 0), self.entity_ids.get(fact.entity, 0), len(fact.tokens)]
                for fact in topic.facts
            ]
        )


class Example(NamedTuple):
    """`steps` has a row for each token and the end: its word, its fact, and its position or -1."""

    facts: Tensor
    steps: Tensor


def examples(topics: Sequence[Topic], vocabulary: Vocabulary, plain: bool) -> list[Example]:
    encoded = []
    for topic in topics:
        facts = vocabulary.facts(topic)[: 1 if plain else None]
        for text in topic.texts:
            sources = [(NOT_A_FACT, -1)] * len(text) if plain else align(topic, text)
            steps = [
                [vocabulary.word_ids.get(word, UNKNOWN), *source] for word, source in zip(text, sources, strict=True)
            ]
            encoded.append(Example(facts, torch.tensor([*steps, [END, NOT_A_FACT, -1]])))
    return encoded


def _head(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, HEAD_HIDDEN), nn.ReLU(), nn.Linear(HEAD_HIDDEN, outputs))


class Network(nn.Module):
    """Every word that matches a fact is copied, so choosing a real fact is choosing to copy.

    With only the Not-a-Fact entry, this is a plain LSTM language model of the same size.
    """

    objects: Tensor

    def __init__(self, vocabulary: Vocabulary, objects: NDArray[np.float32] | None = None) -> None:
        """`objects` are the entities' TransE vectors, which stay frozen."""
        super().__init__()
        self.words, self.positions = (
            nn.Embedding(len(vocabulary.words), WORD),
            nn.Embedding(OBJECT_TOKENS + 1, POSITION),
        )
        self.relations, self.lengths = (
            nn.Embedding(len(vocabulary.relations), RELATION),
            nn.Embedding(OBJECT_TOKENS + 1, LENGTH),
        )
        for table in (self.words, self.relations, self.lengths):
            nn.init.normal_(table.weight, 0, INITIAL_DEVIATION)
        self.register_buffer("objects", torch.zeros(len(vocabulary.entities), OBJECT))
        if objects is not None:
            self.objects[1:] = torch.from_numpy(objects)
        self.lstm, self.drop = nn.LSTM(2 * FACT + WORD + POSITION + 1, HIDDEN, batch_first=True), nn.Dropout(DROPOUT)
        self.key, self.word_head = _head(HIDDEN + FACT, FACT + 3), _head(HIDDEN, WORD)
        self.position_head, self.bias = (
            _head(HIDDEN + FACT, OBJECT_TOKENS + 1),
            nn.Parameter(torch.zeros(len(vocabulary.words))),
        )

    def vectors(self, facts: Tensor) -> Tensor:
        relations, objects, lengths = facts.clamp(min=0).unbind(-1)
        return torch.cat([self.relations(relations), self.objects[objects], self.lengths(lengths)], -1)

    def read(
        self, facts: Tensor, before: Tensor, used: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
        """The hidden state after each step of `before`, and the log-probability of each fact next.

        Beyond the paper, a fact's score knows whether it was `used`, and whether it is in the middle of being copied.
        """
        vectors, mask, (words, chosen, positions) = self.vectors(facts), facts[..., 0] >= 0, before.unbind(-1)
        mean = ((vectors * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))[:, None].expand(-1, before.shape[1], -1)
        copied, chosen_vectors = positions >= 0, vectors.gather(1, chosen[..., None].expand(-1, -1, FACT))
        unfinished = copied & (positions + 1 < facts[..., 2].gather(1, chosen))
        parts = [
            chosen_vectors,
            mean,
            self.words(words) * ~copied[..., None],
            self.positions(positions + 1) * copied[..., None],
        ]
        hidden, state = self.lstm(torch.cat([self.drop(torch.cat(parts, -1)), unfinished[..., None]], -1), state)
        hidden = self.drop(hidden)
        key = self.key(torch.cat([hidden, mean], -1))
        current = nn.functional.one_hot(chosen, facts.shape[1]) * copied[..., None]
        marks = torch.stack([used, current, current * unfinished[..., None]], -1)
        scores = key[..., :FACT] @ vectors.transpose(1, 2) + BIAS_GAIN * (marks * key[..., None, FACT:]).sum(-1)
        assert state is not None
        return hidden, scores.masked_fill(~mask[:, None], -1e9).log_softmax(-1), state

    def word_scores(self, hidden: Tensor) -> Tensor:
        return nn.functional.linear(self.word_head(hidden), self.words.weight, self.bias).log_softmax(-1)

    def position_scores(self, hidden: Tensor, facts: Tensor, following: Tensor) -> Tensor:
        """`following` is the position after the last word's, if that came from the same fact, and else -1."""
        scores = self.position_head(torch.cat([hidden, self.vectors(facts)], -1))
        places = torch.arange(OBJECT_TOKENS)
        scores = scores[:, 1:] + BIAS_GAIN * scores[:, :1] * (places == following[:, None])
        return scores.masked_fill(places >= facts[:, 2:], -1e9).log_softmax(-1)  # type: ignore[no-any-return]

    def likelihoods(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """The joint log-probability of each step's fact and word or position; and whether that is an unknown word."""
        facts, steps = (
            neural.padded([example.facts for example in batch], -1),
            neural.padded([example.steps for example in batch]),
        )
        mask = torch.arange(steps.shape[1]) < torch.tensor([[len(example.steps)] for example in batch])
        before = torch.cat([torch.tensor([END, NOT_A_FACT, -1]).expand(len(batch), 1, 3), steps[:, :-1]], 1)
        used = (nn.functional.one_hot(before[..., 1], facts.shape[1]) * (before[..., 2:] >= 0)).cumsum(1).clamp(max=1)
        hidden, fact_scores, _ = self.read(facts, before, used)
        chosen_facts = facts.gather(1, steps[..., 1:2].expand(-1, -1, 3))[mask]
        following = torch.where(before[..., 1] == steps[..., 1], before[..., 2] + 1, -1)[mask]
        hidden, (words, chosen, positions) = hidden[mask], steps[mask].unbind(-1)
        fact_likelihoods, copied = fact_scores[mask].gather(1, chosen[:, None])[:, 0], positions >= 0
        token_likelihoods = torch.zeros_like(fact_likelihoods)
        token_likelihoods[~copied] = self.word_scores(hidden[~copied]).gather(1, words[~copied, None])[:, 0]
        placed = self.position_scores(hidden[copied], chosen_facts[copied], following[copied])
        token_likelihoods[copied] = placed.gather(1, positions[copied, None])[:, 0]
        return fact_likelihoods + token_likelihoods, ~copied & (words == UNKNOWN)


def scored(network: Network, encoded: Sequence[Example]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    with torch.no_grad():
        parts = [
            network.likelihoods(encoded[start : start + SCORING_BATCH])
            for start in range(0, len(encoded), SCORING_BATCH)
        ]
    likelihoods, unknown = (torch.cat(column).numpy() for column in zip(*parts, strict=True))
    return likelihoods, unknown


def fit(
    train: Sequence[Topic],
    validation: Sequence[Topic],
    vocabulary: Vocabulary,
    objects: NDArray[np.float32],
    plain: bool = False,
) -> tuple[Network, int]:
    """The network, at the epoch with the lowest perplexity on the validation topics."""
    torch.manual_seed(0)
    network, held_out = Network(vocabulary, objects), examples(validation, vocabulary, plain)
    epoch, _ = neural.fit(
        network,
        examples(train, vocabulary, plain),
        lambda batch: -network.likelihoods(batch)[0].mean(),
        lambda: float(scored(network, held_out)[0].mean()),
        EPOCHS,
        batch=BATCH,
        rate=LEARNING_RATE,
        size=lambda example: len(example.steps),
    )
    return network, epoch
