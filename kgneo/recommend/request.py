"""What a caller asks the recommender for, and whose history that means."""

import re
from dataclasses import dataclass, field

from kgneo import limits
from kgneo.errors import InputError, NotFoundError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import DEFAULT_LANGUAGE, message
from kgneo.linking import resolve
from kgneo.recommend.person import NOBODY, Person, read_person
from kgneo.store import log
from kgneo.store.connection import Store

# The published methods that are fitted when asked for, and those that `train` stores.
FITTED = ("vsm", "metapath", "pagerank", "embedding", "itemknn", "mf", "ease")
TRAINED = ("bge", "ges", "eges", "m2grl", "irgan", "irgan-pairwise")
METHODS = ("default", *FITTED, *TRAINED)
_CODE = re.compile(r"[\w./:-]*\d[\w./:-]*", re.ASCII)
# What becomes of the items that the user has had. With "auto", the log decides.
REPEATS = ("auto", "allow", "only", "never")


@dataclass
class Request:
    user: str | None = None
    like: list[str] = field(default_factory=list)
    dislike: list[str] = field(default_factory=list)
    skip: list[str] = field(default_factory=list)
    method: str = "default"
    diversity: float = 0
    offset: int = 0
    why_not: str | None = None
    language: str | None = None
    repeats: str = "auto"

    def __post_init__(self) -> None:
        self.method = chosen("--method", self.method, METHODS)
        self.repeats = chosen("--repeats", self.repeats, REPEATS)
        if not 0 <= self.diversity <= 1:
            raise InputError(message("recommend.bad_diversity", given=self.diversity))
        if not 0 <= self.offset <= limits.RESULTS:
            raise InputError(message("recommend.bad_offset", limit=limits.RESULTS, given=self.offset))
        if len(self.like) + len(self.dislike) + len(self.skip) > limits.LIKES:
            raise InputError(message("recommend.too_many_items", limit=limits.LIKES))

    @property
    def reply_language(self) -> str | None:
        """The language asked for, else that of the liked names. None leaves it to the items' names."""
        return self.language or typed_language("".join(self.like))


def typed_language(text: str) -> str | None:
    """The language that a typed text shows. Latin letters show none, since ids are written in them too."""
    detected = language(text)
    return None if detected == DEFAULT_LANGUAGE else detected


def resolve_ids(store: Store, texts: list[str], notes: list[str], needed: bool = True) -> list[str]:
    """The distinct entities that some ids or names mean.

    Unknown ones are left out, with a note. If the answer rests on them (`needed`), one at least must be known.
    """
    if not texts:
        return []
    possible_ids = [text for text in texts if isinstance(text, str) and text.isprintable()]
    ids = set(possible_ids) - set(log.missing(store, "KgEntity", possible_ids))
    if len(texts) > 1 or not needed:
        unknown = [text for text in texts if text not in ids and _is_unknown(store, text)]
        if unknown and not (needed and len(unknown) == len(texts)):
            notes.append(message("site.unknown_items", items=", ".join(repr(text[:100]) for text in unknown)))
            texts = [text for text in texts if text not in unknown]
    named = iter(resolve.resolve_together(store, [text for text in texts if text not in ids], notes))
    return list(dict.fromkeys(text if text in ids else next(named).entity.id for text in texts))


def _is_unknown(store: Store, text: str) -> bool:
    """A name may have a typo. A code that is one character off is another item."""
    if resolve.named(store, text):
        return False
    return bool(_CODE.fullmatch(text)) or not resolve.near(store, text).chosen


def person_of(store: Store, request: Request, notes: list[str]) -> Person:
    """The request's user, with its likes and dislikes as their latest."""
    person = NOBODY if request.user is None else read_person(store, request.user)
    if request.like or request.dislike:
        liked = resolve_ids(store, request.like, notes, needed=request.user is None)
        return person.liking(liked, resolve_ids(store, request.dislike, notes, needed=False))
    return person


def required_person(store: Store, request: Request, notes: list[str]) -> Person:
    """As `person_of`, for a command that has nothing to say of a stranger."""
    if request.user is None and not request.like:
        raise InputError(message("recommend.needs_user"))
    person = person_of(store, request, notes)
    if not person.known and not request.like:
        raise NotFoundError(message("recommend.unknown_user", user=request.user))
    return person
