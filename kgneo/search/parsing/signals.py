"""The signals by which plans are scored. A plan's score is their weighted sum: its log odds against "no answer".

A prior is set by hand. `benchmarks/fit_plan_weights.py` starts from it, keeps to its sign, and writes `weights.json`.
A signal that is not in that file has its prior.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

FITTED = Path(__file__).with_name("weights.json")
SHARED = "shared"
# In a graph with hundreds of relations, few are asked for by a wording that the vocabulary has.
OPEN_SCHEMA = "open schema"


class Signal(NamedTuple):
    name: str
    prior: float
    meaning: str
    # It guards against a fault that the questions show too seldom, so fitting leaves it near its prior.
    firm: bool = False


SIGNALS = (
    # Any plan
    Signal("bias", 3.0, "A plan that nothing speaks against, set against giving no answer"),
    Signal("empty", -1.5, "The graph has nothing that fits"),
    Signal("cuts_word", -1.5, "A piece starts or ends inside a word"),
    Signal("splits_name", -2.5, "It takes words from a longer name that the linker is sure of"),
    Signal("skipped_words", -0.3, "Two phrases were joined across other words"),
    # Names
    Signal("mention", 0.3, "A name is used"),
    Signal("link_score", 0.5, "The linker is sure of it"),
    Signal("weak_link", -1.0, "The linker doubts it"),
    Signal("behind_namesake", -1.0, "The linker prefers a namesake"),
    Signal("alias_of_a_name", -1.5, "It is an alias, and another entity's own name"),
    Signal("inexact_name", -1.0, "It is a short form or has a typo"),
    Signal("shared_part", -1.0, "The short form is several entities'"),
    Signal("inside_name", -2.5, "It is part of a longer name in the question"),
    Signal("inside_title", -5.0, "It is only part of a quoted title", firm=True),
    Signal("inexact_over_names", -2.0, "It is inexact, and holds a name that is spelled exactly", firm=True),
    Signal("concept", 0.0, "It stands for what isA facts put below it"),
    Signal("described", 0.0, "A true description of a name adds nothing: the film Inception"),
    Signal("described_by_clause", -1.5, "That description is a clause"),
    Signal("described_apart", -1.5, "Words stand between the two"),
    Signal("described_by_name", -2.5, "The description is a neighbour's name: Nolan's Inception"),
    Signal("names_run_together", -1.0, "Names are listed with nothing between them"),
    # Words for relations, attributes, types and values
    Signal("term", 0.3, "A word names a relation or an attribute"),
    Signal("term_taught", 0.0, "As `train search` learnt"),
    Signal("term_lexicon", -0.3, "By a wording of the lexicon"),
    Signal("term_root", -0.5, "By another form of its name"),
    Signal("term_loose", -1.2, "By a loose wording"),
    Signal("term_part", -1.5, "By a part of its name"),
    Signal("term_guess", -4.5, "By a guess from word vectors"),
    Signal("guess_nearness", 4.0, "The cosine of the word's vector and the nearest wording's"),
    Signal("guess_by_characters", -1.5, "The word is Chinese, whose vectors know only shared characters"),
    Signal("guess_after_name", -1.0, "It follows a name, of which it may be a part"),
    Signal("kind", 0.2, "A word names a type"),
    Signal("kind_loose", -0.5, "By a loose wording"),
    Signal("kind_part", -0.7, "By one character of its name"),
    Signal("value", 0.0, "A word is a value of an attribute"),
    Signal("short_value", -1.0, "It is one character"),
    Signal("alternatives", 2.0, 'Two values with "or" between them ask which it is'),
    Signal("forbidding", 1.0, "A negated verb names a relation that forbids"),
    Signal("restated", -0.2, "Two words say the same thing"),
    Signal("wrong_form", -0.5, "A verb is used as a noun, or a noun as a verb"),
    # Steps
    Signal("against_grammar", -1.2, "A relation is followed against the grammar"),
    Signal("reversed", -5.0, "And it could be followed either way", firm=True),
    Signal("firmly_reversed", -2.0, "And no types can tell otherwise"),
    Signal("backwards", -0.3, "A wording of the lexicon follows it from tail to head"),
    Signal("absent", -1.0, "The entities lack it, though their type has it"),
    Signal("absent_untyped", -1.0, "And they have no type"),
    Signal("absent_loosely", -2.0, "And it was named loosely"),
    Signal("from_modifier", -2.0, "A step starts from a phrase with no noun"),
    Signal("possessive_over_of", -3.0, 'A possessive is made to cover "the … of" before it'),
    Signal("unsaid_relation", -0.5, "Only a test of its facts tells the relation"),
    Signal("shared", 0.0, "Each of several names must have the relation"),
    Signal("shared_as_said", 1.0, 'And the question says "both"'),
    Signal("pooled", -1.5, 'Any of several names that "and" joins may have it'),
    Signal("bare_noun", -0.7, "A relation's noun stands for all who have it: directors"),
    Signal("bare_noun_of_type", -2.0, "Though a type has that name"),
    Signal("bare_link", -3.5, "A relation has no other end: that were reviewed"),
    Signal("bare_before_name", -3.0, "Though a name follows it"),
    Signal("bare_test", -1.0, "A test of facts has no other end"),
    Signal("coordinated_links", 0.0, "Two relations share an end"),
    Signal("mutual", 4.0, "A pronoun puts two relations between one pair"),
    Signal("instances", -2.0, "A name stands for those that have it: a physicist"),
    Signal("instances_of_plural", 1.5, "And it is in the plural"),
    Signal("fellows", -1.5, "A relation is followed there and back"),
    Signal("fellows_as_said", 2.5, 'And the question says "same" or "together"'),
    Signal("unnamed", -1.0, "No word names a step's relation"),
    Signal("unnamed_minor", -1.0, "Other relations join those kinds more often"),
    Signal("unnamed_tally", 1.0, "It is the one whose facts are counted"),
    Signal("unnamed_among_several", -0.5, "Several relations could join them"),
    Signal("unnamed_same_kind", -2.0, "Both ends are of one kind"),
    Signal("unnamed_stray", -1.0, "Few of the relation's ends are of the kind"),
    Signal("unnamed_twice", -1.0, "It takes two steps"),
    Signal("unnamed_from_noun", -0.7, "It starts from a noun, and not a name"),
    Signal("unnamed_to_modifier", -1.0, "It ends in a phrase with no noun"),
    Signal("unnamed_to_name", -0.5, "It joins two names"),
    Signal("head_misplaced", -2.0, "The noun that it ends in is not where a phrase's head stands"),
    # Sets
    Signal("two_nouns", -0.5, "Two nouns are of one thing"),
    Signal("nouns_apart", -1.5, "Though one owns the other"),
    Signal("modifier_first", -2.5, "In English, a modifier stands before its noun and apart from it"),
    Signal("untyped_intersection", -1.0, "No types say that two sets can meet"),
    Signal("untyped_bare", -4.0, "And one of them is all who have a relation"),
    Signal("choice", 0.0, "The answer is among the names given"),
    Signal("choice_unranked", -2.0, "And nothing ranks them"),
    Signal("unknown_claim", -8.0, "A yes or no rests on an attribute that the entity lacks", firm=True),
    Signal("unlike_alternatives", -3.0, '"Or" joins different kinds of thing'),
    Signal("negation_of_one", -2.0, '"Not" covers only the first of two alternatives'),
    Signal("wide_negation", -1.5, '"Not" covers several conditions'),
    Signal("negated_noun", -0.7, '"Without" is put with a noun'),
    Signal("without_as_except", -4.0, '"Without" leaves a thing out of a set, and negates no relation'),
    # Measures
    Signal("out_of_range", -5.0, "A number is far from all values of its attribute", firm=True),
    Signal("unchecked_unit", -0.5, "It has a unit, and the attribute has none"),
    Signal("time_as_amount", -2.0, "A year is compared with amounts"),
    Signal("unnamed_attribute", -1.0, "No word names the attribute that a number tests"),
    Signal("untold_attribute", -1.5, "Nor does its unit"),
    Signal("unnamed_property", -0.5, "That is a property of facts"),
    Signal("unnamed_fact_value", -0.5, "Only the question word asks for a fact's property"),
    Signal("truth", -0.5, "An attribute's name stands for its being true"),
    Signal("denial", 0.5, "Or, negated, for its being false"),
    Signal("of_any_fact", -0.7, "A property is read from all of an entity's facts"),
    Signal("value_of_choice", -3.0, "A value is read from the winner of a comparison"),
    Signal("value_tested", -2.0, "The attribute that is returned is also tested"),
    Signal("property_first", -1.5, "In Chinese, the attribute stands before its owner"),
    Signal("graded", -0.3, "An adjective tells its attribute"),
    Signal("graded_guess", -1.2, "Only by the kind of its values"),
    Signal("graded_guess_of_fact", -2.0, "And that is a property of facts"),
    Signal("tally", 0.0, "Things are counted for each member"),
    Signal("exact_tally", -2.5, "Against a bare number"),
    Signal("tally_after_noun", -0.5, "The number follows the noun"),
    Signal("tally_by_noun", 0.0, "The noun names the relation"),
    Signal("tally_by_verb", -1.0, "No noun says what is counted"),
    # What is returned
    Signal("values", 0.0, "An attribute's values"),
    Signal("values_of_many", -1.0, "Of entities that no name leads to"),
    Signal("aggregate", 1.0, "A sum, a mean or the commonest value"),
    Signal("extreme_value", 2.0, "The greatest or least value, and not who has it"),
    Signal("count", 0.5, "A count"),
    Signal("count_as_value", -3.0, "Though the question asks what a number is"),
    Signal("count_of_numbers", -5.0, "Though the values are numbers themselves"),
    Signal("count_of_values", -1.0, "Of an attribute's values"),
    Signal("count_ignored", -5.0, "Values, though the question asks how many"),
    Signal("claim", 1.0, "Yes or no, about a named entity"),
    Signal("any_at_all", -3.0, "Yes or no: whether there is any"),
    Signal("any_as_said", 3.5, 'And the question says "any"'),
    Signal("yes_or_no_ignored", -3.0, "Values, though the question asks for yes or no"),
    Signal("no_noun", -1.0, "Neither a noun nor a question word says what is wanted"),
    Signal("other_ignored", -1.5, 'The question says "else", and nothing is left out'),
    Signal("no_condition", -1.5, "All of a kind"),
    Signal("asked_noun", 0.7, 'What is returned is the noun after "which"'),
    Signal("other_noun_asked", -4.0, "It is another noun"),
    Signal("asked_noun_lost", -0.7, "It has no noun"),
    Signal("sort_fits", 0.7, "It is the sort of thing that the question word asks for"),
    Signal("sort_unknown", -0.2, "Nothing tells what sort of thing it is"),
    Signal("sort_organisation", -0.5, 'It is an organisation, for "who" or "where"'),
    Signal("sort_doubtful", -1.0, "It may be that sort"),
    Signal("sort_clashes", -5.0, 'It is another sort: a year for "where"'),
    # A last step in other words
    Signal("paraphrase", -3.0, "No vocabulary has the words for the last step"),
    Signal("paraphrase_backwards", -0.7, "It runs from tail to head"),
    Signal("paraphrase_of_chain", -0.5, "It follows other steps"),
    Signal("paraphrase_near", 1.0, "A word is near the step's name"),
    Signal("paraphrase_unused", 0.7, "Unused words may be the paraphrase"),
    Signal("slot_likely", 1.0, "The linker finds the slot likely"),
    Signal("slot_unlikely", -0.4, "The linker finds it unlikely"),
    Signal("slot_behind", -0.7, "The linker prefers another slot"),
    Signal("chain_slot", 1.0, "The same, after other steps"),
    # Unused words. Most count as far as the plan's relations do not account for the word
    Signal("unused_word", -0.3, "Any word with a meaning"),
    Signal("not_by_name", -0.3, "That the names of the plan's relations do not account for"),
    Signal("led_up_to", 3.0, "That leads up to the relation's values in the graph's own text"),
    Signal("unused_framing", -0.1, "That is known to frame questions"),
    Signal("unused_light", -0.2, "A light verb"),
    Signal("unused_light_alone", -0.5, "And every relation of the plan has another word"),
    Signal("unused_repeat", -0.5, "That names a relation of the plan again"),
    Signal("unused_second_step", -5.0, "In a way that asks for a further step", firm=True),
    Signal("unused_implied_kind", -0.5, "That names a type which the plan passes through"),
    Signal("unused_noun", -3.0, "A noun"),
    Signal("unused_verb", -1.8, "A verb"),
    Signal("unused_other", -3.0, "Any other word"),
    Signal("unused_for_unnamed", 0.5, "A verb, where a relation of the plan has no word"),
    Signal("unused_with_one_way", 0.5, "And no other relation joins those kinds"),
    Signal("unused_ends_in_kind", 1.0, "A compound that ends in the answer's type"),
    Signal("unused_character", 0.7, "One Han character"),
    Signal("unused_rare", -0.7, "A rare word"),
    Signal("unused_before_name", -2.0, "Just before a name, of which it may be a part"),
    Signal(
        "unused_narrowing_name",
        -4.0,
        "And it is no kind of thing, nor in the entity's own text: 孕妇 before 感冒",
        firm=True,
    ),
    Signal("unused_after_name", -1.5, "Just after a name"),
    Signal("unused_subtitle", -5.0, "And with a capital, as in a longer title", firm=True),
    Signal("unused_before_term", -1.5, "Just before a noun, which it may narrow"),
    Signal("unused_aside", 1.5, "In another clause"),
    Signal("unused_without_name", -1.0, "The plan has no name, and this may be one that the graph lacks"),
    Signal("unused_apposition", 2.5, "After 这个"),
    Signal("unused_trailing", 2.0, "The closing noun of 是哪个国家的人"),
    Signal("unused_focus", -1.0, 'The noun after "which"'),
    Signal("unused_owned", -1.0, 'The noun of "X\'s…"'),
    Signal("unused_lacking", -2.0, "A relation that the graph lacks"),
    Signal("unused_lacking_owned", -2.0, "And that is asked for", firm=True),
    Signal("unused_relation", -2.0, "Another relation of the graph"),
    Signal("unused_loose_relation", -0.5, "Loosely so"),
    Signal("unused_kind", -1.5, "A type of the graph"),
    Signal("unused_known_kind", 0.0, "A kind of thing"),
    Signal("unused_value", -2.0, "A value of an attribute"),
    Signal("unused_name", -1.5, "A name in the graph"),
    Signal("unused_sure_name", -3.0, "Surely so", firm=True),
    Signal("unused_proper", -1.5, "A proper name"),
)


@dataclass(frozen=True)
class Weights:
    """`framing` are the words that right plans were seen to leave unused, on several graphs."""

    of_signals: dict[str, float]
    framing: frozenset[str]

    def score(self, signals: Iterable[tuple[str, float]]) -> float:
        weights = self.of_signals
        return sum(weights[name] * value for name, value in signals if value)


def contexts(language: str, is_open: bool) -> tuple[str, ...]:
    """The groups of weights that are added to the shared ones."""
    return (language, f"{OPEN_SCHEMA}, {language}") if is_open else (language,)


@cache
def default_weights(language: str, is_open: bool) -> Weights:
    fitted = json.loads(FITTED.read_text("utf-8"))
    weights = {signal.name: fitted["signals"].get(SHARED, {}).get(signal.name, signal.prior) for signal in SIGNALS}
    for context in contexts(language, is_open):
        for name in weights:
            weights[name] += fitted["signals"].get(context, {}).get(name, 0)
    return Weights(weights, frozenset(fitted["framing"]))
