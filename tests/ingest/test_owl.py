"""OWL's class expressions become facts, and not blank entities."""

PREFIXES = """@prefix : <http://example.org/boats#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def short(iri):
    return iri.rpartition("#")[2]


def test_what_an_expression_requires_is_a_fact(staged, write):
    text = """
    :Yawl rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :carries ; owl:someValuesFrom :Mizzen ] ,
        [ a owl:Restriction ; owl:onProperty :masts ; owl:hasValue 2 ] ,
        [ a owl:Restriction ; owl:onProperty :carries ; owl:allValuesFrom [ owl:unionOf ( :Jib :Mizzen ) ] ] ,
        [ a owl:Restriction ; owl:onProperty :carries ; owl:onClass :Oar ; owl:qualifiedCardinality 0 ] .
    :Sloop owl:equivalentClass [ a owl:Class ; owl:intersectionOf (
        :Boat [ a owl:Restriction ; owl:onProperty :carries ; owl:someValuesFrom :Jib ] ) ] .
    [] a owl:AllDisjointClasses ; owl:members ( :Yawl :Sloop ) .
    """
    read = staged(rdf=write("boats.ttl", PREFIXES + text))
    assert {tuple(map(short, fact)) for fact in read.facts} == {
        ("Yawl", "carries", "Mizzen"),
        ("Sloop", "subClassOf", "Boat"),
        ("Sloop", "carries", "Jib"),
    }
    assert sorted(map(short, read.entities)) == ["Boat", "Jib", "Mizzen", "Sloop", "Yawl"]
    assert read.entities["http://example.org/boats#Yawl"] == {"http://example.org/boats#masts": 2}
    assert "2 OWL expressions" in read.notes


def test_other_blank_nodes_stay(staged, write):
    read = staged(rdf=write("a.ttl", PREFIXES + ':Tern :berth [ rdfs:label "Pier Four" ] .'))
    assert "Pier Four" in read.names().values()
    assert len(read.facts) == 1


def test_an_entity_labelled_in_another_language_keeps_the_words_of_its_iri(staged, write):
    text = ':SailLoft rdfs:label "Voilerie"@fr . :Q42 rdfs:label "Quille"@fr . :Keel rdfs:label "Fin"@en .'
    read = staged(rdf=write("a.ttl", PREFIXES + text))
    aliases = {short(iri): values.get("aliases", "").lower() for iri, values in read.entities.items()}
    assert aliases == {"SailLoft": "sail loft", "Q42": "", "Keel": ""}
