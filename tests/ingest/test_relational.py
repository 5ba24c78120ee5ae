"""The tables of a database, and the files of other graph tools, become the graph that they describe."""

import datetime
import json

import pytest

from kgneo import InputError

PLANTS = "plantID,plantName,familyID,price / 1,Sea Holly,2,4.5 / 2,Wood Sage,1,19.90"
FAMILIES = "familyID,familyName / 1,Mints / 2,Umbellifers"


def test_tables_that_both_number_from_one_stay_apart(staged, folder):
    read = staged(folder(plants=PLANTS, families=FAMILIES))
    assert read.entities == {
        "Family:1": {"name": "Mints", "types": "Family"},
        "Family:2": {"name": "Umbellifers", "types": "Family"},
        "Plant:1": {"name": "Sea Holly", "types": "Plant", "price": 4.5},
        "Plant:2": {"name": "Wood Sage", "types": "Plant", "price": 19.9},
    }
    assert read.facts == {("Plant:1", "family", "Family:2"), ("Plant:2", "family", "Family:1")}


def test_a_shop_with_staff_orders_and_order_lines(staged, folder):
    shop = folder(
        clients="clientID,companyName,contactName,region / HULL,Hull Ferries,Ida Moss,NULL",
        staff="employeeID,lastName,firstName,title,reportsTo / 1,Voss,Ada,Buyer,2 / 2,Pike,Lev,Owner,NULL",
        orders="orderID,clientID,employeeID,carrier,shipName / 71,HULL,1,2,Pier Four / 72,HULL,2,1,Pier Two",
        order_lines="orderID,plantID,quantity / 71,1,3 / 71,2,1 / 72,2,8",
        couriers="courierID,companyName / 1,Swift / 2,Snail",
        plants="plantID,plantName / 1,Sea Holly / 2,Wood Sage",
    )
    read = staged(shop, id_space={"carrier": "couriers"})
    assert read.entities["HULL"] == {"name": "Hull Ferries", "contactName": "Ida Moss", "types": "Client"}
    assert read.entities["Employee:1"] == {"name": "Ada Voss", "title": "Buyer", "types": "Employee"}
    assert read.entities["Order:71"] == {"shipName": "Pier Four", "types": "Order"}
    assert {fact for fact in read.facts if fact[0] in ("Order:71", "Employee:1", "Employee:2")} == {
        ("Employee:1", "reportsTo", "Employee:2"),
        ("Order:71", "client", "HULL"),
        ("Order:71", "employee", "Employee:1"),
        ("Order:71", "carrier", "Courier:2"),
        ("Order:71", "plant", "Plant:1"),
        ("Order:71", "plant", "Plant:2"),
    }


def test_tables_with_a_bare_id_are_known_by_their_files(staged, folder):
    site = folder(
        poets="id,name / 1,Ann Reed / 2,Bo Lark",
        poems="id,title,poet_id / 1,Ebb,2.0 / 2,Flint,",
        tags="id,name,parent_id / 1,nature,0 / 2,sea,1",
        poems_tags="id,tag_id,poem_id / 1,2,1",
        users="id,username / 1,kit / 2,wren",
        follows="follower_id,followee_id / 1,2",
        reviews="id,user_id,poem_id,stars / 1,2,1,5",
    )
    read = staged(site)
    assert read.facts == {
        ("Poem:1", "poet", "Poet:2"),
        ("Tag:2", "parent", "Tag:1"),
        ("Poem:1", "tag", "Tag:2"),
        ("User:1", "follows", "User:2"),
    }
    assert [(event["user"], event["item"], event["action"]) for event in read.events] == [("2", "Poem:1", "rate")]


def test_a_table_named_after_its_two_ends_links_them(staged, folder):
    pairs = "FamilyId,PlantId / 1,1 / 1,2"
    read = staged(folder(plants="PlantId,Name / 1,Sea Holly / 2,Wood Sage", families=FAMILIES, FamilyPlant=pairs))
    assert read.facts == {("Family:1", "Plant", "Plant:1"), ("Family:1", "Plant", "Plant:2")}


def test_chinese_tables(staged, folder):
    read = staged(
        folder(茶叶表="茶叶编号,茶叶名称,产地编号 / 1,雾芽,1 / 2,岩骨,2", 产地表="产地编号,产地名称 / 1,青岭 / 2,白崖")
    )
    assert read.names() == {"产地:1": "青岭", "产地:2": "白崖", "茶叶:1": "雾芽", "茶叶:2": "岩骨"}
    assert read.facts == {("茶叶:1", "产地", "产地:1"), ("茶叶:2", "产地", "产地:2")}


def test_a_foreign_key_is_known_by_its_values_or_holds_names(staged, folder):
    tables = folder(
        goods="sku,name,made_by,aisle / A-1,Mug,mk7,Kitchen / A-2,Mug,mk9,Kitchen",
        makers="id,name / mk7,Clay Works / mk9,Tin Works",
        aisles="id,name / 1,Kitchen / 2,Garden",
    )
    assert {fact for fact in staged(tables).facts if fact[0] == "A-2"} == {
        ("A-2", "made_by", "mk9"),
        ("A-2", "aisle", "1"),
    }


@pytest.mark.parametrize(
    "tables",
    [
        {"films": "filmId,title / 1,Ebb / 2,Flint", "links": "filmId,year / 1,1999 / 2,2004"},
        {"films": "id,title / 1,Ebb / 2,Flint", "years": "id,year / 1,1999 / 2,2004"},
        {"films_1": "id,title,year / 1,Ebb,1999", "films_2": "id,title,year / 2,Flint,2004"},
        {"films": "id,title / 1,Ebb / 2,Flint", "extra": "id,title,year / 1,Ebb,1999 / 2,FLINT,2004"},
    ],
)
def test_tables_about_the_same_things_share_their_ids(staged, folder, tables):
    read = staged(folder(**tables))
    assert {entity_id: values["year"] for entity_id, values in read.entities.items()} == {"1": 1999, "2": 2004}


def test_a_first_column_that_many_names_share_is_not_the_id(staged, write):
    path = write("teas.csv", "shelf_id,name\n1,Fennel\n1,Nettle\n2,Mint\n2,Rose\n")
    assert list(staged(entities=path).entities) == ["Fennel", "Nettle", "Mint", "Rose"]


def test_a_log_whose_items_may_be_of_two_tables_asks_which(staged, folder):
    tables = folder(plants=PLANTS, families=FAMILIES, events="user,item / ann,1 / bo,2")
    with pytest.raises(InputError, match="--id-space 'item=Family'"):
        staged(tables)
    assert [event["item"] for event in staged(tables, id_space="item=Plant").events] == ["Plant:1", "Plant:2"]
    with pytest.raises(InputError, match="Choose from: Family, Plant"):
        staged(tables, id_space="item=Tree")
    with pytest.raises(InputError, match="no table has such a column"):
        staged(tables, id_space="thing=Plant")


def test_typed_headings_are_read_as_the_import_tool_reads_them(staged, folder):
    files = folder(
        boats="hull:ID(Boat),title,built:int,flags:string[],berth:string,note:IGNORE,:LABEL"
        " / 0,Tern,1988,a;b,12,x,Boat;Yawl",
        ports="id:ID(Port){label:Harbour}|name:STRING|depth:float / 0|Saltmouth|1.500",
        boat_mooredAt_port_0=":START_ID(Boat)|:END_ID(Port)|since:int / 0|0|2001",
        trips=":END_ID(Port),kind:TYPE,:START_ID(Boat) / 0,SAILED_TO,0",
    )
    read = staged(files)
    assert read.entities == {
        "Boat:0": {"name": "Tern", "types": ["Boat", "Yawl"], "built": 1988, "flags": ["a", "b"], "berth": "12"},
        "Port:0": {"name": "Saltmouth", "types": "Harbour", "depth": 1.5},
    }
    assert read.facts == {("Boat:0", "mooredAt", "Port:0"), ("Boat:0", "SAILED_TO", "Port:0")}
    alone = staged(triples=files / "boat_mooredAt_port_0.csv", relation="lies in")
    assert alone.facts == {("Boat:0", "lies in", "Port:0")}


def test_a_prefixed_name_is_no_typed_heading(staged, write):
    read = staged(entities=write("a.csv", "id,geo:long,dc:date\na,-3.2,1999\n"))
    assert read.entities == {"a": {"geo:long": -3.2, "dc:date": 1999}}


def test_a_column_that_may_hold_the_relations_is_not_passed_over(staged, write):
    path = write("edges.csv", "source,target,effect\naloe,burn,soothes\nnettle,rash,causes\n")
    with pytest.raises(InputError, match="--column relation=effect"):
        staged(triples=path)
    assert ("nettle", "causes", "rash") in staged(triples=path, column="relation=effect").facts
    assert staged(triples=write("cites.tsv", "a\tb\n"), relation="cites").facts == {("a", "cites", "b")}


def test_an_end_that_is_a_name_is_that_entity(staged):
    entities = [{"id": f"e{at}", "title": name} for at, name in enumerate(["MILL", "WEIR", "FORD", "FORD", "300"])]
    edges = [{"source": "MILL", "target": end} for end in ("WEIR", "e2", "FORD", "300")]
    read = staged(entities=entities, triples=edges)
    assert {tail for head, _, tail in read.facts if head == "e0"} == {"e1", "e2", "FORD", "300"}
    assert "MILL" not in read.entities
    assert "names that several entities have" in read.notes


def test_a_genre_that_is_also_a_title_stays_a_genre(staged, write):
    path = write("films.csv", "id,title,genre\nf1,War,Comedy\nf2,Ebb,War\nf3,Flint,Drama\n")
    assert ("f2", "genre", "War") in staged(entities=path, relation_column="genre").facts


@pytest.mark.parametrize("indent", [None, 2])
def test_a_mongo_export(staged, write, indent):
    records = [
        {
            "_id": {"$oid": "5f01"},
            "name": "雾芽",
            "pairs": ["岩骨"],
            "stock": {"$numberLong": "12"},
            "picked": {"$date": {"$numberLong": "86400000"}},
            "farm": {"town": "青岭"},
        },
        {"_id": {"$oid": "5f02"}, "name": "岩骨", "pairs": [], "parent": {"$oid": "5f01"}},
    ]
    path = write("teas.json", "\n".join(json.dumps(record, indent=indent) for record in records))
    read = staged(entities=path, relation_column="pairs")
    picked = datetime.datetime(1970, 1, 2, tzinfo=datetime.UTC)
    assert read.entities == {
        "5f01": {"name": "雾芽", "stock": 12, "picked": picked, "farm.town": "青岭"},
        "5f02": {"name": "岩骨"},
    }
    assert read.facts == {("5f01", "pairs", "5f02"), ("5f02", "parent", "5f01")}


def tails(staged, cells, **options):
    rows = [{"id": f"b{at}", "by": cell} for at, cell in enumerate(cells)]
    return {tail for _, _, tail in staged(entities=rows, relation_column="by", **options).facts}


@pytest.mark.parametrize(
    "cells",
    [
        ["Ann Reed, Bo Lark", "Bo Lark, Cy Moss, Jr."],
        ["Ann Reed; Bo Lark", "Ann Reed", "Cy Moss, Jr."],
        ["Ann Reed、Bo Lark", "Cy Moss, Jr."],
        ["['Ann Reed', 'Bo Lark']", "[]", "['Cy Moss, Jr.']"],
        ['[{"id": 1, "name": "Ann Reed"}, {"id": 2, "name": "Bo Lark"}]', "Cy Moss, Jr."],
    ],
)
def test_lists_are_split(staged, cells):
    assert tails(staged, cells) == {"Ann Reed", "Bo Lark", "Cy Moss, Jr."}


def test_commas_that_may_be_part_of_a_name_are_asked_about(staged):
    cells = ["Reed, Ann", "Reed, Bo"]
    with pytest.raises(InputError, match="--list-separator ','"):
        tails(staged, cells)
    assert tails(staged, cells, list_separator="|") == set(cells)
    assert tails(staged, cells, list_separator=",") == {"Reed", "Ann", "Bo"}


def test_an_attribute_is_split_only_where_it_shows_lists(staged):
    rows = [
        {"id": "a", "tags": "Sea, Wind", "place": "Leith, Edinburgh, Scotland", "added": "April 3, 2024"},
        {"id": "b", "tags": "Wind, Rain", "place": "Edinburgh, Scotland", "added": "14-Mar-22"},
    ]
    read = staged(entities=rows).entities
    assert read["b"] == {"tags": ["Wind", "Rain"], "place": "Edinburgh, Scotland", "added": datetime.date(2022, 3, 14)}
    assert staged(entities=rows, list_separator=",").entities["a"]["added"] == datetime.date(2024, 4, 3)


def ids_and_facts(cypher):
    names = dict(cypher("MATCH (n:KgEntity) RETURN n.kg_id, n.name"))
    return names, {tuple(row) for row in cypher("MATCH (a:KgEntity)-[r]->(b:KgEntity) RETURN a.name, type(r), b.name")}


def test_later_loads_meet_the_tables_of_an_earlier_one(graph, cypher, folder, write):
    tables = folder(plants=PLANTS, families=FAMILIES)
    graph.load(tables)
    assert not any(
        graph.load(entities=tables / "plants.csv").counts[what] for what in ("entities added", "facts added")
    )
    graph.load(entities=write("new.csv", "plantID,plantName,familyID\n3,Water Mint,1\n"))
    graph.load(triples=write("near.csv", "head,relation,tail\nSea Holly,grows near,Water Mint\n"))
    assert graph.load(events=write("log.csv", "user,plant_id\nann,2\n")).counts["items not in the graph"] == 0
    names, facts = ids_and_facts(cypher)
    assert sorted(names) == ["Family:1", "Family:2", "Plant:1", "Plant:2", "Plant:3"]
    assert {("Water Mint", "family", "Mints"), ("Sea Holly", "grows near", "Water Mint")} < facts


def test_tables_loaded_one_by_one_stay_apart(graph, cypher, folder):
    tables = folder(plants=PLANTS, families=FAMILIES)
    graph.load(entities=tables / "families.csv")
    graph.load(entities=tables / "plants.csv")
    before = ids_and_facts(cypher)
    assert before[0] == {"1": "Mints", "2": "Umbellifers", "Plant:1": "Sea Holly", "Plant:2": "Wood Sage"}
    assert ("Sea Holly", "family", "Umbellifers") in before[1]
    graph.load(tables)
    assert ids_and_facts(cypher) == before


def test_numbered_entities_are_not_all_renamed_unasked(graph, cypher, folder):
    tables = folder(poets="id,name / 1,Ann Reed / 2,Bo Lark", presses="id,name / 1,Quoin / 2,Platen")
    graph.load(entities=tables / "poets.csv")
    with pytest.raises(InputError, match="--id-space id=TYPE"):
        graph.load(entities=tables / "presses.csv")
    graph.load(entities=tables / "presses.csv", id_space="id=Press")
    graph.load(entities=[{"id": 1, "name": "Ann Reid"}, {"id": 2, "name": "Bob Lark"}])
    assert ids_and_facts(cypher)[0] == {"1": "Ann Reid", "2": "Bob Lark", "Press:1": "Quoin", "Press:2": "Platen"}


def test_the_key_need_not_stand_first(staged, write):
    for text in ("price,plantName,plantID\n4,Sea Holly,7\n", "familyID,plantID,plantName\n1,7,Sea Holly\n"):
        assert staged(entities=write("plants.csv", text)).names() == {"7": "Sea Holly"}


def test_headings_may_stand_in_a_file_of_their_own(staged, folder):
    files = folder(
        boats_header="hull:ID;name;:LABEL",
        boats_part1="b1;Tern;Boat",
        boats_part2="b2;Skua;Boat",
        tows_header=":START_ID,:END_ID",
        tows="b1,b2",
    )
    read = staged(files)
    assert (read.names(), read.facts) == ({"b1": "Tern", "b2": "Skua"}, {("b1", "tows", "b2")})


def test_a_folder_does_not_publish_people_s_contact_details(staged, folder):
    tables = folder(users="id,name,email,contact,town / 1,Kit,k@example.org,kit@example.org,Leith")
    assert staged(tables).entities == {"1": {"name": "Kit", "town": "Leith"}}
    assert "email, contact" in staged(tables).notes
    assert staged(entities=tables / "users.csv").entities["1"]["email"] == "k@example.org"


def test_a_log_whose_ids_pandas_made_floats_meets_its_catalogue(staged, folder):
    log = "user,plant_id / ann,2.0"
    assert staged(folder(plants=PLANTS, events=log)).events[0]["item"] == "2"
    assert staged(folder(families=FAMILIES)).events[0]["item"] == "Plant:2"
    assert staged(folder("releases", versions="id,name / 2.0,Second", events=log)).events[0]["item"] == "2.0"
