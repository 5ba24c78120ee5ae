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
BUCKETS, WIDTH, MAX_TERM_WORDS = 4_000, 32, 5
# A word of a known term is hidden this often, so that the network must learn from what stands around terms.
WORD_DROPOUT = 0.6
MIN_EXAMPLES, MAX_EXAMPLES, VALIDATION_EVERY = 20, 10_000, 10
EPOCHS, LEARNING_RATE, TAGGING_BATCH = 6, 0.01, 256
Example = tuple[Tensor, Tensor]


def tags_of(words: Words, known: set[str]) -> list[int]:
    """Known terms, the longest first, from left to right."""
    tags: list[int] = []
    while len(tags) < len(words):
        sizes = range(min(MAX_TERM_WORDS, len(words) - len(tags)), 0, -1)
        size = next((size for size in sizes if squashed(words[len(tags) : len(tags) + size]) in known), 0)
        tags += [BEGIN, *[INSIDE] * (size - 1)] if size else [OUTSIDE]
    return tags


def _codes(words: Words) -> Tensor:
    traits = (
        (word, f"end {word[-2:] if word.isascii() else word[-1]}", f"tag {part_of_speech(word)}")
        for word in map(fold, words)
    )
    return torch.tensor(
        [[1 + zlib.crc32(trait.encode()) % (BUCKETS - 1) for trait in word_traits] for word_traits in traits]
    )


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.traits, self.lstm = (
            nn.Embedding(BUCKETS, WIDTH),
            nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True),
        )
        nn.init.normal_(self.traits.weight, 0, 0.05)
        self.out, self.moves = nn.Linear(2 * WIDTH, 3), nn.Parameter(torch.zeros(3, 3))

    def _emissions(self, codes: Sequence[Tensor]) -> Tensor:
        packed = nn.utils.rnn.pack_sequence([self.traits(text).sum(1) for text in codes], enforce_sorted=False)
        return self.out(nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])  # type: ignore[no-any-return]

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The mean negative log-likelihood, by the forward algorithm."""
        masks = [
            ((tags == OUTSIDE) | (torch.rand(len(tags)) >= WORD_DROPOUT * self.training))[:, None] for _, tags in batch
        ]
        emissions = self._emissions(
            [torch.cat([codes[:, :2] * mask, codes[:, 2:]], 1) for (codes, _), mask in zip(batch, masks, strict=True)]
        )
        tags = neural.padded([tags for _, tags in batch], -1)
        valid, tags = tags >= 0, tags.clamp(min=0)
        gold = (emissions.gather(2, tags[..., None])[..., 0] * valid).sum(1) + (
            self.moves[tags[:, :-1], tags[:, 1:]] * valid[:, 1:]
        ).sum(1)
        forward = emissions[:, 0]
        for index in range(1, tags.shape[1]):
            forward = torch.where(
                valid[:, index, None], (forward[..., None] + self.moves).logsumexp(1) + emissions[:, index], forward
            )
        return (forward.logsumexp(1) - gold).mean()

    @torch.no_grad()
    def terms(self, texts: Sequence[Words]) -> list[Words]:
        """The spans of the likeliest tags, by Viterbi's algorithm."""
        spans: list[Words] = []
        moves = self.moves.numpy()
        for start in range(0, len(texts), TAGGING_BATCH):
            page = texts[start : start + TAGGING_BATCH]
            for words, emissions in zip(page, self._emissions([_codes(words) for words in page]).numpy(), strict=True):
                scores, paths = emissions[0], [[tag] for tag in range(3)]
                for emission in emissions[1 : len(words)]:
                    options = scores[:, None] + moves
                    scores, paths = (
                        options.max(0) + emission,
                        [[*paths[before], tag] for tag, before in enumerate(options.argmax(0))],
                    )
                inside = False
                for word, tag in zip(words, paths[scores.argmax()], strict=True):
                    if tag != OUTSIDE:
                        spans.append((*spans.pop(), word) if tag == INSIDE and inside else (word,))
                    inside = tag != OUTSIDE
        return spans


def fit(texts: Sequence[Words], known: set[str]) -> tuple[Tagger, int] | None:
    """Only texts with a known term teach: in the others, a term that is not marked would teach the wrong thing."""
    examples = [(_codes(words), torch.tensor(tags)) for words in texts if any(tags := tags_of(words, known))][
        :MAX_EXAMPLES
    ]
    if len(examples) < MIN_EXAMPLES:
        return None
    torch.manual_seed(0)
    tagger, training = Tagger(), [example for index, example in enumerate(examples) if index % VALIDATION_EVERY]
    return tagger, neural.fit(
        tagger,
        training,
        tagger.loss,
        lambda: -float(tagger.loss(examples[::VALIDATION_EVERY])),
        EPOCHS,
        rate=LEARNING_RATE,
        size=lambda example: len(example[1]),
    )[0]
