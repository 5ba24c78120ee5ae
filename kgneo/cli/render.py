"""Results as text for people. Results go to standard output, and notes to standard error."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

import click

from kgneo import results
from kgneo.cli.terminal import cell, safe, say, table
from kgneo.language import messages
from kgneo.language.fold import language
from kgneo.language.messages import message, term
from kgneo.results import Link, Result
from kgneo.results.core import MOVES

ARROWS = {"rising": message("cli.rising"), "steady": "", "falling": message("cli.falling")}


def render(result: results.Data) -> None:
    _render(result)
    for note in getattr(result, "notes", ()):
        click.echo(safe(note), err=True)


@singledispatch
def _render(result: results.Data) -> None:
    table([(term(name), value) for name, value in vars(result).items() if name != "notes"])


def _why(result: Result) -> str:
    if result.reasons and result.reasons[0].kind in MOVES:
        rest = _why(replace(result, reasons=result.reasons[1:]))
        return f"{result.reasons[0].text}; {rest}" if rest else result.reasons[0].text
    positive = sorted((reason for reason in result.reasons if reason.value > 0), key=lambda reason: -reason.value)
    first = [reason for reason in result.reasons[:1] if reason not in positive and reason.kind == "co-occurrence"]
    # A shared fact says more to a person than a larger term does.
    positive.sort(key=lambda reason: reason is not result.reasons[0] or reason.kind != "fact")
    positive[1:] = sorted(positive[1:], key=lambda reason: reason.kind != "fact")
    return "; ".join(reason.text for reason in (first + positive)[:2])


def sparkline(history: Sequence[float]) -> str:
    return "".join(" ▁▂▃▄▅▆▇█"[math.ceil(8 * heat / (max(history) or 1))] for heat in history)


def _trends(trends: Sequence[results.Trend]) -> None:
    rows = []
    for at, entry in enumerate(trends, 1):
        last = _why(entry)
        if isinstance(entry, results.Topic):
            asked = click.get_current_context().params.get("items")
            titles = [item.name[:30] for item in entry.items[: asked or 2]]
            last = f"{entry.size:,}: " + " / ".join(titles if asked else entry.concepts[:4] or titles)
        trend = f"{sparkline(entry.history)} {cell(ARROWS[entry.trend])}" if entry.history else ""
        rows.append((at, entry.name, entry.id, f"{entry.score:.4g}", trend, last))
    table(rows, ("", "name", "id", "score", "", "items" if isinstance(trends[0], results.Topic) else "why"))


def ranking(ranked: Sequence[Result]) -> None:
    if ranked and isinstance(ranked[0], results.Path):
        table([(at, f"{result.score:.3g}", result.name) for at, result in enumerate(ranked, 1)], ("", "score", "path"))
        return
    if ranked and isinstance(ranked[0], results.Push):
        table(
            [
                (result.user, f"{result.score:.3g}", result.message)
                for result in ranked
                if isinstance(result, results.Push)
            ]
        )
        return
    if ranked and isinstance(ranked[0], results.Trend):
        _trends([result for result in ranked if isinstance(result, results.Trend)])
        return
    rows = [(at, result.name, result.id, f"{result.score:.3g}", _why(result)) for at, result in enumerate(ranked, 1)]
    table(rows, ("", "name", "id", "score", "why"))


@_render.register(results.Results)
def _results(result: results.Results[Any]) -> None:
    if not (result.results and isinstance(result[0], Link)):
        ranking(result.results)
        return
    for link in result.results:
        say(f"{link.mention} → {link.name}" + (f": {link.description}" if link.description else ""), bold=True)
        rows = [
            (rival.name, rival.id, f"{rival.score:.1f}", *(f"{reason.value:+.1f}" for reason in rival.reasons))
            for rival in (link, *link.runners_up)
        ]
        table(rows, ("", "id", "score", *(reason.kind for reason in link.reasons)), indent="  ")


def _answer(answer: results.Answer) -> None:
    say(answer.text, bold=True)
    say(messages.say("search.read_as", language(answer.text), reading=answer.reading), dim=True)


@_render.register
def _answered(result: results.Answered) -> None:
    _answer(result.answer)
    ranking(result.results)


@_render.register
def _schema(schema: results.GraphSchema) -> None:
    table([(kind.id, kind.count, kind.examples) for kind in schema.types], ("Type", "Entities", "Examples"))
    joins = [
        (
            relation.id,
            relation.count,
            f"{cell(relation.heads) or '?'} → {cell(relation.tails) or '?'}",
            relation.properties,
            relation.examples[:1],
        )
        for relation in schema.relations
    ]
    table(joins, ("Relation", "Facts", "Joins", "Properties", "Example"))
    held = [(held.id, held.count, held.kind, held.types, held.examples) for held in schema.attributes]
    table(held, ("Attribute", "Entities", "Kind", "Of", "Examples"))


@_render.register
def _search(result: results.Search) -> None:
    if result.answer:
        _answer(result.answer)
    if unanswered := result.unanswered:
        said = language(unanswered.why)
        say(unanswered.why, bold=True)
        if unanswered.near:
            say(messages.say("search.near_questions", said))
            table([[question] for question in unanswered.near], indent="  ")
        if result.results:
            say(messages.say("search.loose_matches", said))
    elif result.links:
        links = "; ".join(f"{link.mention} = {link.name} ({link.id})" for link in result.links)
        say(message("cli.linked", links=links))
    ranking(result.results)
    if result.related:
        say(message("cli.related"), bold=True)
        table([(entity.name, entity.id, entity.concept) for entity in result.related], indent="  ")
    if result.topics:
        say(message("cli.hot_topics"), bold=True)
        ranking(result.topics)


@_render.register
def _completions(result: results.Completions) -> None:
    ranking(result.results)
    if result.queries:
        say(message("ranking.popular_queries", queries="; ".join(result.queries)))


@_render.register
def _concept(result: results.Concept) -> None:
    if result.concept:
        say(f"{result.concept} ({cell(result.entities)})" if result.entities else result.concept, bold=True)
    table([(concept.name, f"{concept.score:.3g}", _why(concept)) for concept in result.results[:5]], indent="  ")


@_render.register
def _recommendations(result: results.Recommendations) -> None:
    if isinstance(result, results.Critique) and result.where:
        say(" & ".join(result.where), bold=True)
    ranking(result.results)
    if why := result.why_not:
        say(f"{why.result.name if why.result else why.id}: {why.text}", bold=True)
        table(
            [(f"{reason.value:+.2f}", reason.text) for reason in (why.result.reasons if why.result else ())],
            indent="  ",
        )


@_render.register
def _profile(result: results.Profile) -> None:
    likes, concepts = [entity.name for entity in result.entities[:5]], [concept.name for concept in result.concepts]
    table([(term("likes"), likes), (term("in short"), concepts)])
    table(
        [(interest.kind, interest.name, f"{interest.score:.3g}", _why(interest)) for interest in result.results],
        ("", "name", "score", "why"),
    )


@_render.register
def _description(result: results.Description) -> None:
    say(result.text)
    table([(copied.text, f"← {copied.fact.relation_name}") for copied in result.copied], indent="  ")


def _suspects(suspects: Sequence[results.Suspect], against: bool) -> None:
    """With the reasons that speak against each fact, or for it."""
    for suspect in suspects:
        say(f"{suspect.probability:.3f}  {suspect.name}", bold=True)
        telling = sorted(suspect.reasons, key=lambda reason: reason.value, reverse=against)[:3]
        rows = [(f"{reason.value:+.1f}", reason.text) for reason in telling if abs(reason.value) >= 0.05]
        if other := suspect.likelier:
            rows.append((term("or"), f"{other.head_name} · {other.relation_name} → {other.tail_name}"))
        table(rows, indent="       ")


@_render.register
def _audit(result: results.Audit) -> None:
    if result.sample:
        from kgneo.audit.judgements import sheet

        click.echo(safe(sheet(result.sample), lines=True), nl=False)
        return
    if result.accuracy is not None:
        span = message("cli.interval", low=result.interval[0], high=result.interval[1]) if result.interval else ""
        basis = message("cli.default_method") if result.basis == "default" else result.basis
        say(message("cli.accuracy", accuracy=result.accuracy, span=span, basis=basis), bold=True)
    facts = message("cli.facts", count=result.facts)
    say(message("cli.unjudged", facts=facts, count=result.unjudged) if result.unjudged else facts)
    worst = [row for row in result.relations if row["accuracy"] is not None][:5]
    table(
        [(f"{row['accuracy']:.1%}", f"{row['facts']:,}", row["name"]) for row in worst],
        ("right", "facts", "relation"),
        "  ",
    )
    _suspects([row for row in result.results if row.probability is not None], against=True)


@_render.register
def _checked(result: results.Checked) -> None:
    say(message("cli.in_graph") if result.in_graph else message("cli.not_in_graph"))
    _suspects(result.results, against=any(suspect.score > 0 for suspect in result.results))


@_render.register
def _similarity(result: results.Similarity) -> None:
    ranking(result.results)
    table([(method, f"{score:.4g}") for method, score in result.measures.items()], indent="   ")


@_render.register
def _suggestions(result: results.Suggestions) -> None:
    for concept in result.concepts[:1]:
        say(f"{concept.name}: {concept.reasons[0].text}", bold=True)
    ranking(result.results)


@_render.register
def _relation_graph(result: results.RelationGraph) -> None:
    table([(fact.head_name, f"{fact.relation_name} →", fact.tail_name) for fact in result.edges])
    say(message("cli.in_browser"), bold=True)
    click.echo(safe(result.cypher, lines=True))


@_render.register
def _card(card: results.Card) -> None:
    say(f"{card.name} ({card.id})", bold=True)
    rows: list[tuple[str, Any]] = [("description", card.description), ("aliases", card.aliases), ("types", card.types)]
    rows = [(term(name), value) for name, value in rows if value] + list(card.attributes.items())
    slots: dict[tuple[str, str], list[str]] = {}
    for fact in card.facts:
        outgoing = fact.head == card.id
        slot = (
            (fact.relation, f"{fact.relation_name} →") if outgoing else ("^" + fact.relation, f"← {fact.relation_name}")
        )
        details = f" ({cell(fact.properties)})" if fact.properties else ""
        slots.setdefault(slot, []).append((fact.tail_name if outgoing else fact.head_name) + details)
    for (slot_id, title), names in slots.items():
        more = card.fact_counts[slot_id] - len(names)
        rows.append((title, message("cli.and_more", names=cell(names), more=more) if more else names))
    table(rows + [(name, f"{score:.4g}") for name, score in card.scores.items()], indent="  ")


@_render.register
def _report(report: results.Report) -> None:
    table(
        [
            (term(name), f"{value:,}" if type(value) is int else value)
            for name, value in report.counts.items()
            if value != []
        ]
    )


@_render.register
def _loaded(loaded: results.Loaded) -> None:
    for report in loaded.tables:
        read = message("cli.rows_read", origin=report.input, count=report.rows, kind=term(report.kind))
        say(message("cli.in_format", read=read, format=report.format) if loaded.dry_run else read)
        if loaded.dry_run:
            rows = [
                (name, term(use), " | ".join(_typed(row[name]) for row in report.sample[:3]))
                for name, use in report.columns.items()
            ]
            table(rows, ("column", "read as", "first values"), indent="  ")
        for note in report.notes:
            click.echo(safe(message("cli.note_on", origin=report.input, note=note)), err=True)
    _report(loaded)


def _typed(value: Any) -> str:
    kind = "" if value is None or isinstance(value, str | list) else f" ({type(value).__name__})"
    return cell(value)[:30] + kind


@_render.register
def _adopted(adopted: results.Adopted) -> None:
    rows = [
        (
            label,
            f"{layout['nodes']:,}",
            layout["id_prefix"] + (layout["id"] or cell(term("(numbered)"))),
            layout["name"],
            layout["description"],
        )
        for label, layout in adopted.labels.items()
    ]
    table(
        rows + [(label, term("left out"), "", "", "") for label in adopted.left_out],
        ("label", "nodes", "id", "name", "description"),
    )
    _report(adopted)


@_render.register
def _status(status: results.Status) -> None:
    parts = cell(list(map(term, status.stale_parts)))
    rows = {
        "server": status.uri,
        **{name: f"{count:,}" for name, count in status.counts.items()},
        "sources": status.sources,
        "trained": status.models or term("nothing"),
        "stale": message("cli.needs_build", parts=parts) if status.stale else term("nothing"),
    }
    table([(term(name), value) for name, value in rows.items()])
