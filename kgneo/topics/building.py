"""From the graph and its log to concepts and topics, and back into the graph."""

from dataclasses import dataclass

from kgneo.behaviour.behaviour import Behaviour
from kgneo.behaviour.trending import Heat
from kgneo.store import entities, models
from kgneo.store.connection import Store
from kgneo.store.derived import Links, write_links, write_nodes
from kgneo.store.queries import query
from kgneo.store.writer import Writer
from kgneo.topics import forming, mining
from kgneo.topics.concept import Miner, entities_in
from kgneo.topics.forming import Topics
from kgneo.topics.mining import Mined
from kgneo.topics.phrases import Patterns, all_words, bootstrap

DESCRIPTION_CHARACTERS = 200
# Topics are made of concepts if these tag at least this share of the log's items.
CONCEPT_SHARE = 0.1


@dataclass
class Found:
    topics: Topics
    concepts: list[Mined]
    patterns: Patterns
    titles: dict[str, str]


def titles_of(store: Store, log: Behaviour | None) -> tuple[dict[str, str], dict[str, str]]:
    """Each item's title, and its title with its description. With a log, what only facts mention is no item."""
    logged = set(log.items) if log else set()
    names, texts = {}, {}
    for page in entities.pages(store):
        for one in page:
            if (not log or one.id in logged or not one.properties.get("kg_degree")) and mining.has_words(
                one.name(), one.id
            ):
                names[one.id] = " ".join(one.texts("name")) or one.id
                texts[one.id] = f"{one.name()} {one.description()[:DESCRIPTION_CHARACTERS]}"
    return names, texts


def find(store: Store, log: Behaviour | None, heat: Heat | None, count: int, method: str, afresh: bool) -> Found:
    names, texts = titles_of(store, log)
    stored = models.load(store, "topics")
    earlier = Topics.of(stored) if stored and stored.data else None
    concepts, patterns = [], Patterns()
    if log and heat and (queries := mining.asked(store, log)):
        patterns = bootstrap([all_words(one.text) for one in queries])
        concepts = mining.mine(queries, Miner(patterns, models.load(store, "concept")), log.rules.min_clicks)
        mining.tag(concepts, names)
        forming.warm_concepts(concepts, heat)
    tagged = {item for one in concepts for item in one.items}
    if log and concepts and (len(tagged) >= CONCEPT_SHARE * len(log.items) or len(texts) < len(tagged)):
        topics = forming.of_concepts(concepts, count, method)
    else:
        topics = forming.of_titles(texts, count, method, None if afresh else earlier)
    forming.warm(topics, heat)
    forming.identify(topics, earlier)
    return Found(topics, concepts, patterns, names)


def write(writer: Writer, found: Found, fingerprint: str, compare_all: bool) -> None:
    store, topics, concepts = writer.store, found.topics.topics, found.concepts
    rows = [{"kg_id": one.id, "kg_name": one.name, "kg_kind": one.kind, "kg_heat": one.heat} for one in concepts]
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
    shown = {one["kg_id"] for one in store.value(query("derived/nodes", label="KgQuery"))}
    involved = zip(concepts, entities_in(store, [one.name for one in concepts]), strict=True)
    expressed = [(asked.text, one.id) for one in concepts for asked in one.queries if asked.text in shown]
    tagged = [(item, one.id, count) for one in concepts for item, count in one.items.items()]
    for links in (
        Links.of("KG_EXPRESSES", "KgQuery", "KgConcept", expressed),
        Links.of("KG_TAGGED", "KgEntity", "KgConcept", tagged, "kg_users"),
        Links.of("KG_INVOLVES", "KgConcept", "KgEntity", [(one.id, id) for one, ids in involved for id in ids]),
        Links.of("KG_PART_OF", "KgConcept", "KgTopic", [(own[0], one.id) for one in topics for own in one.concepts]),
        Links.of("KG_IN_TOPIC", "KgEntity", "KgTopic", [(item, one.id) for one in topics for item in one.items]),
    ):
        write_links(writer, links, compare_all)
    patterns = models.Model({"before": sorted(found.patterns.before), "after": sorted(found.patterns.after)})
    writer.write(
        models.save("patterns", patterns, fingerprint), models.save("topics", found.topics.model(), fingerprint)
    )
