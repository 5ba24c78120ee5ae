"""From the graph and its log to concepts and topics, and back into the graph."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from kgneo.events import searches
from kgneo.events.behaviour import Behaviour
from kgneo.events.heat import Heat
from kgneo.events.searches import Titles, titles_of
from kgneo.language.phrases import Patterns, all_words, bootstrap
from kgneo.queries import query
from kgneo.store import models, naming
from kgneo.store.connection import Store
from kgneo.store.derived import Links, write_links, write_nodes
from kgneo.store.log import missing
from kgneo.store.writer import Writer
from kgneo.trends import events, forming, links, mining
from kgneo.trends.concept import Miner, entities_in
from kgneo.trends.forming import Topics
from kgneo.trends.mining import Mined

# Topics are made of concepts if these tag at least this share of the log's items.
CONCEPT_SHARE = 0.1
# The shares of the items between which a value that they have helps to group them.
LEAST_SHARE, MOST_SHARE = 0.01, 0.35
PAGE = 20_000


@dataclass
class Found:
    topics: Topics
    concepts: list[Mined]
    patterns: Patterns
    titles: Titles


def _values(store: Store, items: list[str]) -> dict[str, list[str]]:
    """For each item, the names of those of its values that could be a topic: a film's genre, but not its actors."""
    least, most = max(LEAST_SHARE * len(items), 3), MOST_SHARE * len(items)
    pairs: set[tuple[str, str]] = set()
    for start in range(0, len(items), PAGE):
        found = store.value(query("trends/values"), ids=items[start : start + PAGE], least=least, naming=store.naming())
        pairs.update((item, naming.display(name)) for item, name in found)
    counts, values = Counter(name for _, name in pairs), defaultdict(list)
    for item, name in sorted(pairs):
        if least <= counts[name] <= most and not name.isdigit():
            values[item].append(name)
    return dict(values)


def find(store: Store, known: tuple[Behaviour, Heat] | None, count: int, method: str, afresh: bool) -> Found:
    log, heat = known or (None, None)
    titles = titles_of(store, log)
    names, texts = titles.names, titles.texts
    stored = models.load(store, "topics")
    earlier = Topics.of(stored) if stored and stored.data else None
    concepts, patterns = [], Patterns()
    if log and heat and (queries := searches.asked(store, log)):
        patterns = bootstrap([all_words(one.text) for one in queries])
        concepts = mining.mine(queries, Miner(patterns, models.load(store, "concept")), log.rules.min_clicks)
        mining.tag(concepts, names)
        events.of_queries(concepts)
        unaccepted = set(missing(store, "KgEntity", [f"concept:{one.id}" for one in concepts]))
        for one in concepts:
            one.accepted = f"concept:{one.id}" not in unaccepted
        forming.warm_concepts(concepts, heat)
    tagged = {item for one in concepts for item in one.items}
    if log and concepts and (len(tagged) >= CONCEPT_SHARE * len(log.items) or len(texts) < len(tagged)):
        topics = forming.of_concepts(concepts, count, method)
    else:
        topics = forming.of_titles(texts, _values(store, list(texts)), count, method, None if afresh else earlier)
    forming.warm(topics, heat)
    forming.identify(topics, earlier)
    return Found(topics, concepts, patterns, titles)


def write(writer: Writer, found: Found, fingerprint: str, compare_all: bool) -> None:
    """With the rest of the ontology: events from titles, parent concepts and categories."""
    store, topics, asked_for = writer.store, found.topics.topics, {one.id for one in found.concepts}
    stories = [one for one in events.of_titles(found.titles.names) if one.id not in asked_for]
    concepts = found.concepts + stories
    (parents, is_a), (categories, categorised) = (
        links.with_parents(concepts),
        links.categories(topics, found.titles.types),
    )
    rows: list[dict[str, Any]] = [
        {"kg_id": one.id, "kg_name": one.name, "kg_kind": one.kind, "kg_heat": one.heat}
        | {name: value for name, value in (("kg_trigger", one.trigger), ("kg_place", one.place)) if value}
        for one in (*concepts, *parents, *categories)
    ]
    write_nodes(writer, "KgConcept", rows)
    rows = [
        {
            "kg_id": one.id,
            "kg_name": one.name,
            "kg_heat": one.heat,
            "kg_size": len(one.items),
            "kg_history": one.history,
        }
        | {"kg_items": one.items[:10]}
        for one in topics
    ]
    write_nodes(writer, "KgTopic", rows)
    shown = {one["kg_id"] for one in store.value(query("store/derived/nodes", label="KgQuery"))}
    involved = entities_in(store, [one.name for one in concepts])
    named = [(one.id, entity) for one, own in zip(concepts, involved, strict=True) for entity in own]
    expressed = [(asked.text, one.id) for one in concepts for asked in one.queries if asked.text in shown]
    tagged = [(item, one.id, count) for one in concepts for item, count in one.items.items()]
    members = [(item, one.id) for one in topics for item in one.items]
    topic_of = dict(members)
    parts = [(own[0], one.id) for one in topics for own in one.concepts]
    parts += [(one.id, topic_of[item]) for one in stories for item in list(one.items)[:1] if item in topic_of]
    for one in (
        Links.of("KG_EXPRESSES", "KgQuery", "KgConcept", expressed),
        Links.of("KG_TAGGED", "KgEntity", "KgConcept", tagged, "kg_users"),
        Links.of("KG_INVOLVES", "KgConcept", "KgEntity", named),
        Links.of("KG_IS_A", "KgConcept", "KgConcept", is_a),
        Links.of("KG_CORRELATES", "KgEntity", "KgEntity", links.correlated(concepts, involved), "kg_weight"),
        Links.of("KG_PART_OF", "KgConcept", "KgTopic", parts),
        Links.of("KG_IN_TOPIC", "KgEntity", "KgTopic", members),
        Links.of("KG_IN_CATEGORY", "KgTopic", "KgConcept", categorised),
    ):
        write_links(writer, one, compare_all)
    patterns = models.Model({"before": sorted(found.patterns.before), "after": sorted(found.patterns.after)})
    writer.write(
        models.save("patterns", patterns, fingerprint), models.save("topics", found.topics.model(), fingerprint)
    )
