"""The spans of running text that could be names."""

from kgneo.language import vectors
from kgneo.language.fold import has_han, tokenize
from kgneo.language.words import STOP_WORDS, segment

NAME_TOKENS = 12


def name_spans(text: str) -> list[tuple[int, int, str]]:
    """(start, end, key) of the spans that could be a name in running text: capitalised, or whole Chinese words."""
    tokens = tokenize(text)
    folded = [token.text for token in tokens]
    words = segment(folded)
    ends = {end for _, end in words}
    spans = []
    for start, first_end in words:
        han = has_han(folded[start])
        if han or not text[tokens[start].start].islower():
            opens_sentence = text[max(0, tokens[start].start - 3) : tokens[start].start].strip()[-1:] in ("", ".") and (
                start == 0 or "." in text[tokens[start - 1].end : tokens[start].start]
            )
            for end in range(first_end, min(start + NAME_TOKENS, len(tokens)) + 1):
                key = "".join(folded[start:end])
                ordinary = (
                    end == start + 1 and opens_sentence and not vectors.is_proper(key) and vectors.rarity(key) <= 5
                )
                if end in ends and len(key) > 1 and key not in STOP_WORDS and not ordinary and not key.isdigit():
                    spans.append((start, end, key))
    return spans
