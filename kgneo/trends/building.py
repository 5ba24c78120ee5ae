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
from kgneo.trends.mining import MinedConcept

# Topics are made of concepts if these tag at least this share of the log's items.
CONCEPT_SHARE = 0.1
# The shares of the items between which a value that they have helps to group them.
MIN_VALUE_SHARE, MAX_VALUE_SHARE = 0.01, 0.35
MIN_VALUE_ITEMS = 3
# A relation classifies items if nearly as many have it as have the commonest one, and each has only a few values.
MIN_RELATION_SHARE, MAX_FAN_OUT = 0.8, 4
PAGE = 20_000
# A topic's node lists this many of its hottest items.
ITEMS_STORED = 10


@dataclass
class MiningResult:
    topics: Topics
    concepts: list[MinedConcept]
    patterns: Patterns
    titles: Titles


def _values(store: Store, items: list[str]) -> dict[str, list[str]]:
    """For each item, the names of those of its values that could be a topic: a film's genre, but not its actors."""
    least, most = max(MIN_VALUE_SHARE * len(items), MIN_VALUE_ITEMS), MAX_VALUE_SHARE * len(items)
    fan_outs: dict[str, list[int]] = defaultdict(list)
    tails: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for start in range(0, len(items), PAGE):
        rows = store.value(query("trends/values"), ids=items[start : start + PAGE], least=least, naming=store.naming())
        for item, relation, fan_out, names in rows:
            fan_outs[relation].append(fan_out)
            tails[relation].update((item, naming.display(name)) for name in names)
    widest = max(map(len, fan_outs.values()), default=0)
    pairs = {
        pair
        for relation, sizes in fan_outs.items()
        if len(sizes) >= MIN_RELATION_SHARE * widest and sum(sizes) <= MAX_FAN_OUT * len(sizes)
        for pair in tails[relation]
    }
    counts, values = Counter(name for _, name in pairs), defaultdict(list)
    for item, name in sorted(pairs):
        if least <= counts[name] <= most and not name.isdigit():
            values[item].append(name)
    return dict(values)


def find(store: Store, known: tuple[Behaviour, Heat] | None, count: int, method: str) -> MiningResult:
    log, heat = known or (None, None)
    titles = titles_of(store, log)
    names, texts = titles.names, titles.texts
    stored = models.load(store, "topics")
    earlier = Topics.of(stored) if stored and stored.data else None
    concepts, patterns = [], Patterns()
    if log and heat and (queries := searches.asked(store, log)):
        patterns = bootstrap([all_words(asked.text) for asked in queries])
        concepts = mining.mine(queries, Miner(patterns, models.load(store, "concept")), log.rules.min_clicks)
        mining.tag(concepts, names)
        events.of_queries(concepts)
        unaccepted = set(missing(store, "KgEntity", [f"concept:{concept.id}" for concept in concepts]))
        for concept in concepts:
            concept.accepted = f"concept:{concept.id}" not in unaccepted
        forming.add_concept_heat(concepts, heat)
    tagged = {item for concept in concepts for item in concept.items}
    if log and concepts and (len(tagged) >= CONCEPT_SHARE * len(log.items) or len(texts) < len(tagged)):
        topics = forming.of_concepts(concepts, count, method)
    else:
        topics = forming.of_titles(titles, _values(store, list(texts)), count, method)
    if log and heat:
        forming.add_heat(topics, log, heat)
    forming.assign_ids(topics, earlier)
    return MiningResult(topics, concepts, patterns, titles)


def write(writer: Writer, mined: MiningResult, fingerprint: str, compare_all: bool) -> None:
    """With the rest of the ontology: events from titles, parent concepts and categories."""
    store, topics, asked_for = writer.store, mined.topics.topics, {concept.id for concept in mined.concepts}
    stories = [concept for concept in events.of_titles(mined.titles.names) if concept.id not in asked_for]
    concepts = mined.concepts + stories
    (parents, is_a), (categories, categorised) = (
        links.with_parents(concepts),
        links.categories(topics, mined.titles.types),
    )
    rows: list[dict[str, Any]] = [
        {"kg_id": concept.id, "kg_name": concept.name, "kg_kind": concept.kind, "kg_heat": concept.heat}
        | {name: value for name, value in (("kg_trigger", concept.trigger), ("kg_place", concept.place)) if value}
        for concept in (*concepts, *parents, *categories)
    ]
    write_nodes(writer, "KgConcept", rows)
    rows = [
        {
            "kg_id": topic.id,
            "kg_name": topic.name,
            "kg_heat": topic.heat,
            "kg_size": len(topic.items),
            "kg_history": topic.history,
        }
        | {"kg_items": topic.items[:ITEMS_STORED]}
        for topic in topics
    ]
    write_nodes(writer, "KgTopic", rows)
    shown = {node["kg_id"] for node in store.value(query("store/derived/nodes", label="KgQuery"))}
    involved = entities_in(store, [concept.name for concept in concepts])
    named = [(concept.id, entity) for concept, entities in zip(concepts, involved, strict=True) for entity in entities]
    expressed = [(asked.text, concept.id) for concept in concepts for asked in concept.queries if asked.text in shown]
    tagged = [(item, concept.id, count) for concept in concepts for item, count in concept.items.items()]
    members = [(item, topic.id) for topic in topics for item in topic.items]
    topic_of = dict(members)
    parts = [(concept_id, topic.id) for topic in topics for concept_id, *_ in topic.concepts]
    parts += [
        (concept.id, topic_of[item]) for concept in stories for item in list(concept.items)[:1] if item in topic_of
    ]
    for relationships in (
        Links.of("KG_EXPRESSES", "KgQuery", "KgConcept", expressed),
        Links.of("KG_TAGGED", "KgEntity", "KgConcept", tagged, "kg_users"),
        Links.of("KG_INVOLVES", "KgConcept", "KgEntity", named),
        Links.of("KG_IS_A", "KgConcept", "KgConcept", is_a),
        Links.of("KG_CORRELATES", "KgEntity", "KgEntity", links.correlated(concepts, involved), "kg_weight"),
        Links.of("KG_PART_OF", "KgConcept", "KgTopic", parts),
        Links.of("KG_IN_TOPIC", "KgEntity", "KgTopic", members),
        Links.of("KG_IN_CATEGORY", "KgTopic", "KgConcept", categorised),
    ):
        write_links(writer, relationships, compare_all)
    patterns = models.Model({"before": sorted(mined.patterns.before), "after": sorted(mined.patterns.after)})
    writer.write(
        models.save("patterns", patterns, fingerprint), models.save("topics", mined.topics.model(), fingerprint)
    )
