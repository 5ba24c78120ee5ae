"""Octet's BiLSTM-CRF, which learns from the taxonomy's terms in running text to find others like them."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from kgneo import neural
from kgneo.language.fold import fold
from kgneo.language.phrases import Words, squashed
from kgneo.language.words import part_of_speech

OUTSIDE, BEGIN, INSIDE = range(3)
CODES, WIDTH, LONGEST = 4_000, 32, 5
# A word of a known term is hidden this often, so that the network must learn from what stands around terms.
HIDDEN_SHARE = 0.6
Example = tuple[Tensor, Tensor]


def tags_of(words: Words, known: set[str]) -> list[int]:
    """Known terms, the longest first, from left to right."""
    tags: list[int] = []
    while len(tags) < len(words):
        sizes = range(min(LONGEST, len(words) - len(tags)), 0, -1)
        size = next((size for size in sizes if squashed(words[len(tags) : len(tags) + size]) in known), 0)
        tags += [BEGIN, *[INSIDE] * (size - 1)] if size else [OUTSIDE]
    return tags


def _codes(words: Words) -> Tensor:
    traits = (
        (word, f"end {word[-2:] if word.isascii() else word[-1]}", f"tag {part_of_speech(word)}")
        for word in map(fold, words)
    )
    return torch.tensor([[1 + zlib.crc32(one.encode()) % (CODES - 1) for one in own] for own in traits])


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.traits, self.lstm = nn.Embedding(CODES, WIDTH), nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True)
        nn.init.normal_(self.traits.weight, 0, 0.05)
        self.out, self.moves = nn.Linear(2 * WIDTH, 3), nn.Parameter(torch.zeros(3, 3))

    def _emissions(self, codes: Sequence[Tensor]) -> Tensor:
        packed = nn.utils.rnn.pack_sequence([self.traits(one).sum(1) for one in codes], enforce_sorted=False)
        return self.out(nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])  # type: ignore[no-any-return]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The mean negative log-likelihood, by the forward algorithm."""
        masks = [
            ((tags == OUTSIDE) | (torch.rand(len(tags)) >= HIDDEN_SHARE * self.training))[:, None] for _, tags in batch
        ]
        emissions = self._emissions(
            [torch.cat([one[:, :2] * mask, one[:, 2:]], 1) for (one, _), mask in zip(batch, masks, strict=True)]
        )
        tags = neural.padded([one for _, one in batch], -1)
        real, tags = tags >= 0, tags.clamp(min=0)
        gold = (emissions.gather(2, tags[..., None])[..., 0] * real).sum(1) + (
            self.moves[tags[:, :-1], tags[:, 1:]] * real[:, 1:]
        ).sum(1)
        forward = emissions[:, 0]
        for at in range(1, tags.shape[1]):
            forward = torch.where(
                real[:, at, None], (forward[..., None] + self.moves).logsumexp(1) + emissions[:, at], forward
            )
        return (forward.logsumexp(1) - gold).mean()

    @torch.no_grad()
    def terms(self, texts: Sequence[Words]) -> list[Words]:
        """The spans of the likeliest tags, by Viterbi's algorithm."""
        found: list[Words] = []
        moves = self.moves.numpy()
        for start in range(0, len(texts), 256):
            page = texts[start : start + 256]
            for words, emissions in zip(page, self._emissions([_codes(one) for one in page]).numpy(), strict=True):
                scores, paths = emissions[0], [[tag] for tag in range(3)]
                for own in emissions[1 : len(words)]:
                    options = scores[:, None] + moves
                    scores, paths = (
                        options.max(0) + own,
                        [[*paths[before], tag] for tag, before in enumerate(options.argmax(0))],
                    )
                inside = False
                for word, tag in zip(words, paths[scores.argmax()], strict=True):
                    if tag != OUTSIDE:
                        found.append((*found.pop(), word) if tag == INSIDE and inside else (word,))
                    inside = tag != OUTSIDE
        return found


def fit(texts: Sequence[Words], known: set[str]) -> tuple[Tagger, int] | None:
    """Only texts with a known term teach: in the others, a term that is not marked would teach the wrong thing."""
    examples = [(_codes(words), torch.tensor(tags)) for words in texts if any(tags := tags_of(words, known))][:10_000]
    if len(examples) < 20:
        return None
    torch.manual_seed(0)
    tagger, learnt = Tagger(), [one for at, one in enumerate(examples) if at % 10]
    return tagger, neural.fit(
        tagger,
        learnt,
        tagger.loss,
        lambda: -float(tagger.loss(examples[::10])),
        6,
        rate=0.01,
        size=lambda one: len(one[1]),
    )[0]
