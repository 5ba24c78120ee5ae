"""`show`: an entity's card, with a description made from its facts where it has none."""

from kgneo.language.fold import language
from kgneo.language.messages import DEFAULT_LANGUAGE
from kgneo.linking.resolve import resolve
from kgneo.plans.around import card_of
from kgneo.plans.selection import Selection
from kgneo.results import Card
from kgneo.store.connection import Store


def card(store: Store, text: str, k: int, selection: Selection, lang: str | None = None) -> Card:
    notes: list[str] = []
    neighbourhood, lang = resolve(store, text, notes), lang or language(text)
    shown = card_of(store, neighbourhood, k, selection, lang)
    shown.notes = notes
    if not shown.description:
        from kgneo.describe.describe import describe_entity

        # The default language may be nobody's choice, so then the name decides.
        written_in = language(shown.name) if lang == DEFAULT_LANGUAGE else lang
        shown.description = describe_entity(store, neighbourhood.entity, "default", written_in).text
        shown.generated = bool(shown.description)
    return shown
