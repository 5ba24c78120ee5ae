"""Write with a trained network: freely, as the paper does, or by a beam search over guarded wordings."""

from collections.abc import Mapping, Sequence

import torch

from kgneo.describe import guard
from kgneo.describe.alignment import ITSELF, NOT_A_FACT, TEXT_TOKENS, Topic
from kgneo.describe.nklm import END, UNKNOWN, Example, Network, Vocabulary
from kgneo.language.fold import has_han

# A token, as its word, its fact, and its position in that fact or -1.
Step = tuple[int, int, int]
BEAM, MOST_FACTS, OPTIONS = 3, 6, 150
# A fact is worth saying if it and its wording cost less than this, in nats.
WORTH = 6.5


@torch.no_grad()
def freely(network: Network, vocabulary: Vocabulary, topic: Topic) -> list[Step]:
    """The likeliest fact, and then its likeliest word or position. Only the unknown word is barred."""
    facts, used, state = vocabulary.facts(topic)[None], torch.zeros(1, 1, len(topic.facts)), None
    steps: list[Step] = [(END, NOT_A_FACT, -1)]
    while len(steps) <= TEXT_TOKENS:
        hidden, scores, state = network.read(facts, torch.tensor([[steps[-1]]]), used, state)
        if fact := int(scores[0, 0].argmax()):
            following = torch.tensor([steps[-1][2] + 1 if steps[-1][1] == fact else -1])
            steps.append((UNKNOWN, fact, int(network.position_scores(hidden[0], facts[0, [fact]], following).argmax())))
            used[0, 0, fact] = 1
        elif (word := 1 + int(network.word_scores(hidden[0, 0])[1:].argmax())) == END:
            break
        else:
            steps.append((word, NOT_A_FACT, -1))
    return steps[1:]


@torch.no_grad()
def guarded(
    network: Network, vocabulary: Vocabulary, topic: Topic, wordings: Mapping[str, Sequence[Sequence[str]]]
) -> list[Step]:
    """The network chooses which facts to say, in which order and wording. Each is copied whole, and only once."""
    facts, numbers, chinese = (
        vocabulary.facts(topic),
        vocabulary.numbers[0],
        has_han("".join(topic.facts[ITSELF].tokens)),
    )
    marks, stop = [guard.mark(one.relation) for one in topic.facts], numbers.get("。" if chinese else ".")

    def extensions(steps: list[Step]) -> list[list[Step]]:
        said = {topic.facts[fact].tokens for _, fact, _ in steps}
        return [
            [
                *steps,
                *((numbers[word], NOT_A_FACT, -1) for word in words),
                *((UNKNOWN, fact, at) for at in range(len(known.tokens))),
            ]
            for *words, after in wordings.get(marks[steps[-1][1]] if steps else guard.START, ())
            for fact, known in enumerate(topic.facts)
            if marks[fact] == after
            and known.tokens not in said
            and (steps or fact == ITSELF)
            and (words or not steps or not chinese)
            if all(word in numbers for word in words) and has_han("".join(words)) <= chinese
        ][:OPTIONS]

    def scores(options: list[list[Step]]) -> list[float]:
        found = network.likelihoods([Example(facts, torch.tensor(one)) for one in options])[0]
        gains = (WORTH * (len({fact for _, fact, _ in one}) - 2) for one in options)
        return [
            float(part.sum()) + gain
            for part, gain in zip(torch.split(found, [len(one) for one in options]), gains, strict=True)
        ]

    beam: list[list[Step]] = [[]]
    finished: list[list[Step]] = []
    for depth in range(MOST_FACTS + 1):
        if stop is None or not (options := [one for steps in beam for one in extensions(steps)]):
            break
        beam = [one for _, one in sorted(zip(scores(options), options, strict=True), reverse=True)[:BEAM]]
        whole = [one for one in beam if depth and [guard.END] in wordings.get(marks[one[-1][1]], ())]
        finished += [[*one, (stop, NOT_A_FACT, -1)] for one in whole]
    return max(zip(scores(finished), finished, strict=True))[1] if finished else []
