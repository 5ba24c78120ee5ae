"""Decode a trained network: greedily, as the paper does, or by a beam search over the wordings that the guard allows.

No script fits the constants here; benchmarks/language.py prints descriptions to read.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import torch

from kgneo.describe import guard
from kgneo.describe.alignment import ITSELF, NOT_A_FACT, TEXT_TOKENS, Topic
from kgneo.describe.nklm import END, UNKNOWN, Example, Network, Vocabulary
from kgneo.language.fold import has_han

BEAM_WIDTH = 3
MAX_FACTS = 6
MAX_EXTENSIONS = 150
# Each fact stated earns this, in nats, so it is said if it and its wording cost less.
FACT_REWARD = 6.5


class Step(NamedTuple):
    """A token: a word of the vocabulary, or the one at `position` in the object of a fact."""

    word: int
    fact: int = NOT_A_FACT
    position: int = -1


@torch.no_grad()
def greedy(network: Network, vocabulary: Vocabulary, topic: Topic) -> list[Step]:
    """At each step the likeliest fact, and then its likeliest word or position. Only the unknown word is barred."""
    facts = vocabulary.facts(topic)[None]
    used, state = torch.zeros(1, 1, len(topic.facts)), None
    steps = [Step(END)]
    while len(steps) <= TEXT_TOKENS:
        last = steps[-1]
        hidden, fact_scores, state = network.read(facts, torch.tensor([[last]]), used, state)
        fact = int(fact_scores[0, 0].argmax())
        if fact == NOT_A_FACT:
            word = END + int(network.word_scores(hidden[0, 0])[END:].argmax())
            if word == END:
                break
            steps.append(Step(word))
        else:
            following = torch.tensor([last.position + 1 if last.fact == fact else -1])
            position = int(network.position_scores(hidden[0], facts[0, [fact]], following).argmax())
            steps.append(Step(UNKNOWN, fact, position))
            used[0, 0, fact] = 1
    return steps[1:]


@torch.no_grad()
def guarded(
    network: Network, vocabulary: Vocabulary, topic: Topic, wordings: Mapping[str, Sequence[Sequence[str]]]
) -> list[Step]:
    """The network chooses which facts to say, in which order and wording. Each is copied whole, and only once."""
    facts, word_ids = vocabulary.facts(topic), vocabulary.word_ids
    is_han = has_han("".join(topic.facts[ITSELF].tokens))
    marks = [guard.mark(fact.relation) for fact in topic.facts]
    full_stop = word_ids.get("。" if is_han else ".")
    if full_stop is None:
        return []

    def extensions(steps: list[Step]) -> Iterator[list[Step]]:
        """The hypothesis, continued by each allowed wording and a fact that it leads to."""
        stated = {topic.facts[step.fact].tokens for step in steps}
        for *words, next_mark in wordings.get(marks[steps[-1].fact] if steps else guard.START, ()):
            is_other_script = has_han("".join(words)) and not is_han
            # With no spaces, two objects side by side would read as one.
            runs_together = is_han and steps and not words
            if is_other_script or runs_together or not all(word in word_ids for word in words):
                continue
            for index, fact in enumerate(topic.facts):
                if marks[index] == next_mark and fact.tokens not in stated and (steps or index == ITSELF):
                    copied = [Step(UNKNOWN, index, position) for position in range(len(fact.tokens))]
                    yield [*steps, *(Step(word_ids[word]) for word in words), *copied]

    def best(hypotheses: list[list[Step]], count: int) -> list[list[Step]]:
        likelihoods, _ = network.likelihoods([Example(facts, torch.tensor(steps)) for steps in hypotheses])
        scored = []
        for steps, part in zip(hypotheses, torch.split(likelihoods, list(map(len, hypotheses))), strict=True):
            stated = len({step.fact for step in steps}) - len((NOT_A_FACT, ITSELF))
            scored.append((float(part.sum()) + FACT_REWARD * stated, steps))
        return [steps for _, steps in sorted(scored, reverse=True)[:count]]

    beam: list[list[Step]] = [[]]
    finished: list[list[Step]] = []
    for depth in range(MAX_FACTS + 1):
        hypotheses = [longer for steps in beam for longer in islice(extensions(steps), MAX_EXTENSIONS)]
        if not hypotheses:
            break
        beam = best(hypotheses, BEAM_WIDTH)
        for steps in beam:
            if depth > 0 and [guard.END] in wordings.get(marks[steps[-1].fact], ()):
                finished.append([*steps, Step(full_stop)])
    return best(finished, 1)[0] if finished else []
