""" "Mother" and "son" ask for a `parent` or a `child` of one sex, where the graph says who is of which."""

from kgneo.language.fold import key
from kgneo.language.inflection import lemma
from kgneo.linking import resolve
from kgneo.plans.plan import Attribute, Entities, EntitySet, Passes, Step, Test, any_of
from kgneo.search.parsing.pieces import Pieces
from kgneo.store.neighbourhood import Slot

_WORDS = {
    "female": """mother mom mum daughter wife sister aunt niece grandmother grandma granddaughter actress
    母亲 妈妈 女儿 妻子 老婆 姐妹 祖母 奶奶 孙女 女演员""",
    "male": """father dad son husband brother uncle nephew grandfather grandpa grandson
    父亲 爸爸 儿子 丈夫 老公 兄弟 祖父 爷爷 孙子 男演员""",
}
_SEX_OF = {lemma(word): sex for sex, listed in _WORDS.items() for word in listed.split()}
_SPELLINGS = {"female": ("female", "f", "woman", "女", "女性"), "male": ("male", "m", "man", "男", "男性")}
# Where fewer people than this have a sex, demanding one would leave out those who merely lack it.
RECORDED_SHARE = 0.9


def of_sex(word: str, types: frozenset[str], pieces: Pieces) -> EntitySet | None:
    """Those of the sex that a word implies, if it implies one and nearly all entities of some types have one."""
    sex, vocabulary = _SEX_OF.get(lemma(word)), pieces.vocabulary
    if sex is None:
        return None
    needed = RECORDED_SHARE * max((vocabulary.schema.types.get(name, 0) for name in types), default=0)
    for term in {sense.term for sense in vocabulary.senses.get("gender", ()) if sense.source in ("name", "lexicon")}:
        if term.is_relation and vocabulary.schema.relation(term.name).facts >= needed:
            ids = tuple(entity for spelling in _SPELLINGS[sex] for entity in resolve.named(pieces.store, spelling))
            return Step(Entities(ids), (Slot(term.name, inverse=True),)) if ids else None
        if not term.is_relation and vocabulary.profile(term).holders >= needed:
            texts = [text for text in vocabulary.profile(term).texts if key(text) in _SPELLINGS[sex]]
            return any_of(Passes(Attribute(term.name), Test("=", text)) for text in texts) if texts else None
    return None
