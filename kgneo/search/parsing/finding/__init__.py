"""Find a question's pieces."""

from kgneo.linking.linking import Reading
from kgneo.search.parsing.finding import names, shaping, words
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.signals import default_weights
from kgneo.search.parsing.vocabulary import Vocabulary
from kgneo.store.connection import Store


def find_pieces(store: Store, reading: Reading, vocabulary: Vocabulary) -> Pieces:
    """The order matters: a word counts for less inside a sure name, and only what is left over is guessed at."""
    pieces = Pieces(store, reading, vocabulary, default_weights(reading.question.language, vocabulary.is_open))
    names.add_names(pieces)
    words.add_wordings(pieces)
    shaping.add_operators(pieces)
    words.add_guesses(pieces)
    return pieces
