"""A log's columns are known by their values too, and none that changes what a row means is dropped."""

import datetime

import duckdb
import pytest

from kgneo import ConfirmationError, InputError
from kgneo.queries import query

NOON = round(datetime.datetime(2024, 6, 1, 12, tzinfo=datetime.UTC).timestamp() * 1000)


@pytest.fixture
def log(staged, write):
    """One field of each event of a log. In its text, ` / ` ends a line."""

    def read(text, name="action", **options):
        events = staged(events=write("log.csv", text.replace(" / ", "\n") + "\n"), **options).events
        return [event[name] for event in events]

    return read


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("what,user,item / thumbs_down,a,x / like,a,y", ["dislike", "like"]),
        ("user,item,type,kind / a,x,book,购买 / a,y,film,不喜欢", ["purchase", "dislike"]),
        ("user,item,event_name / a,x,view_item / a,y,scroll", ["view", "scroll"]),
        ("user,item,reaction / a,x,angry", ["angry"]),
        ("user,item,rating / a,x,up / a,y,down", ["like", "dislike"]),
        ("user,item,clicked / a,x,1 / a,y,0", ["click", "impression"]),
        ("user,item,is_click,is_like,is_hate / a,x,1,1,0 / a,y,1,0,1 / a,z,1,0,0", ["like", "dislike", "click"]),
        ("user,item,clicked,rating / a,x,true,1 / a,y,false,", ["rate", "impression"]),
        (
            "user,item,qty,order_status / a,x,2,shipped / a,y,1,Cancelled / a,z,-1,shipped",
            ["purchase", "void", "return"],
        ),
        ("reviewerID,asin,vote,overall / a,x,12,1.0", ["rate"]),
        ("user,item,purchased / a,x,1 / a,y,0", ["purchase", "click"]),
        ("user,item,customer_status,returnable / a,x,cancelled,1", ["click"]),
        ("user,item,status / a,x,not refunded / a,y,returning", ["click", "click"]),
        ("user,item,transaction_type,referrer,order / a,x,online,share,1", ["click"]),
        ("User-ID;ISBN;Book-Rating / a;x;2", ["rate"]),
        ("user,item,value / a,x,1 / a,y,-1", ["rate", "rate"]),
        ("user,item,position,avg_rating,page / a,x,3,4.5,search / a,y,4,4.1,home", ["click", "click"]),
        ("user_id:token\titem_id:token\trating:float / a\tx\t2", ["rate"]),
    ],
)
def test_what_a_row_means(log, text, actions):
    assert log(text) == actions


def test_a_file_of_dislikes_holds_no_clicks(staged, write):
    assert staged(events=write("dislikes.csv", "user_id,poem_id\na,x\n")).events[0]["action"] == "dislike"


def test_a_found_column_can_be_left_out(log):
    assert log("user,item,what / a,x,dislike", column="action=none") == ["click"]


def test_a_log_with_no_header_gives_its_ratings_and_times(log):
    text, chosen = f"4::90::1::{NOON // 1000} / 4::91::4::{NOON // 1000}", ["user=1", "item=2"]
    assert log(text, column=chosen) == ["rate", "rate"]
    assert log(text, "value", column=chosen) == [1, 4]
    assert log(text, "time", column=chosen) == [NOON, NOON]
    low = "4,90,1 / 4,91,2"
    with pytest.raises(InputError, match="--column rating=3"):
        log(low, column=chosen)
    assert log(low, column=[*chosen, "rating=3"]) == ["rate", "rate"]
    assert log(low, column=[*chosen, "quantity=3"]) == ["purchase", "purchase"]
    assert log("4,90,55123,buy / 4,91,78410,pv", column=chosen) == ["purchase", "view"]


@pytest.mark.parametrize(
    ("text", "options", "time"),
    [
        ("user,item,InvoiceDate / a,x,2024-06-01 12:00", {}, NOON),
        ("user,item,logged_at / a,x,45444.5", {}, NOON),
        ("user,item,date,time / a,x,2024-06-01,12:00:00", {}, NOON),
        ("user,item,time / a,x,01/Jun/2024:14:00:00 +0200", {}, NOON),
        ("user,item,time / a,x,6/1/24 12:00", {"date_order": "mdy"}, NOON),
        (f"user,item,account_no / a,x,{NOON // 1000}", {}, ""),
        ("user,item,time / a,x,2024-06-01 20:00", {"time_zone": "Asia/Shanghai"}, NOON),
        ("user,item,time / a,x,2024-06-01 08:00", {"time_zone": "America/New_York"}, NOON),
        ("user,item,time / a,x,2024/6/1 17:30", {"time_zone": "UTC+5:30"}, NOON),
        ("user,item,time / a,x,45444.75", {"time_zone": "+06"}, NOON),
        ("user,item,time / a,x,2024-06-01T12:00Z", {"time_zone": "Asia/Shanghai"}, NOON),
        (f"user,item,time / a,x,{NOON}", {"time_zone": "Asia/Shanghai"}, NOON),
    ],
)
def test_times(log, text, options, time):
    assert log(text, "time", **options) == [time]


@pytest.mark.parametrize("zone", ["CST", "Mars/Olympus", "../x", "+25"])
def test_an_unclear_zone_is_refused(log, zone):
    with pytest.raises(InputError, match="such as Asia/Shanghai"):
        log("user,item / a,x", time_zone=zone)


def test_a_zoned_time_in_parquet_does_not_depend_on_the_machine(run, tmp_path):
    path = tmp_path / "log.parquet"
    duckdb.sql("SELECT 'a' AS user, 'x' AS item, TIMESTAMPTZ '2024-06-01 12:00:00+00' AS time").write_parquet(str(path))
    assert "2024-06-01 12:00:00Z" in run("load", "--events", path, "--dry-run", TZ="Asia/Kathmandu").stdout


def test_a_column_settles_its_decimal_mark(log):
    assert log("user;item;quantity / a;x;1,500 / a;y;2,5", "value") == [1.5, 2.5]
    assert log("user;item;quantity / a;x;1.500 / a;y;2,5", "value") == [1500, 2.5]
    assert log("user;item;quantity;price / a;x;1.500;3,25", "value") == [1500]
    assert log("user;item;quantity / a;x;1,500 / a;y;2.5", "value") == [1500, 2.5]
    with pytest.raises(InputError, match=r"line 2: '1,500'.*--decimal"):
        log("user;item;quantity / a;x;1,500")


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("events", "user,item\n1.23457E+12,x\n"),
        ("events", "user;item\na;9,78014E+12\n"),
        ("entities", "id,name\n9.78014E+12,Ebb\n"),
        ("triples", "head,relation,tail\n9.78014E+12,by,a\n"),
    ],
)
def test_an_id_that_a_spreadsheet_rounded_is_refused(staged, write, kind, text):
    with pytest.raises(InputError, match=r"line 2: .* was rounded by a spreadsheet"):
        staged(**{kind: write("a.csv", text)})


@pytest.mark.parametrize(
    ("kind", "text", "options"),
    [
        ("triples", "head,relation,tail\na,isbn,9.78014E+12\nb,isbn,9.78015E+12\n", {}),
        ("attributes", "head,relation,tail\na,isbn,9.78014E+12\nb,isbn,9.78015E+12\n", {}),
        ("entities", "id,isbn\na,9.78014E+12\nb,9.78015E+12\n", {}),
        ("entities", "id,isbn\na,9.78014E+12\nb,9.78015E+12\n", {"relation_column": "isbn"}),
    ],
)
def test_a_tail_or_value_that_looks_rounded_is_loaded_with_one_note(staged, write, kind, text, options):
    read = staged(**{kind: write("a.csv", text)}, **options)
    assert ("a", "isbn", "9.78014E+12") in read.facts or "isbn" in read.entities["a"]
    assert read.notes.count("look rounded") == 1
    assert "'9.78014E+12' on line 2" in read.notes


def test_a_foreign_key_that_a_spreadsheet_rounded_is_refused(staged, folder):
    tables = folder(
        books="bookID,title / 11,Ebb / 12,Flow / 13,Tide",
        copies="copyID,name,bookID / c1,A,11 / c2,B,12 / c3,C,13 / c4,D,9.78014E+12",
    )
    with pytest.raises(InputError, match=r"line 5: .* was rounded by a spreadsheet"):
        staged(tables)


def test_an_export_keeps_an_id_that_was_rounded_before_it_was_loaded(staged, write):
    path = write("triples.csv", '"head","relation","tail"\n"a","isbn","9.78014E+12"\n')
    assert staged(triples=path).facts == {("a", "isbn", "9.78014E+12")}


@pytest.mark.parametrize("start", ["<!DOCTYPE html>", '\n<html lang="en">'])
def test_a_web_page_that_was_saved_as_a_table_is_refused(staged, write, start):
    with pytest.raises(InputError, match="is a web page"):
        staged(entities=write("a.csv", f"{start}\n<body>Sign in</body></html>\n"))


def test_rows_of_one_table_that_share_an_id_are_reported(staged, write):
    read = staged(entities=write("a.csv", "id,name\n1,Tea\n2,Jam\n1,Hammer\n"))
    assert "such as '1'" in read.notes
    assert "(1 such rows)" in read.notes
    assert "repeat" not in staged(entities=write("b.csv", "id,name\n1,Tea\n2,Jam\n")).notes


def test_a_log_may_name_the_items_of_its_catalogue(staged):
    read = staged(entities=[{"sku": "A-1", "name": "Mug"}], events=[{"user": "a", "item": "Mug"}])
    assert [event["item"] for event in read.events] == ["A-1"]


def test_the_graph_remembers_its_time_zone(graph, cypher, tmp_path):
    graph.load(events=[{"user": "a", "item": "x", "time": "2024-06-01 20:00"}], time_zone="Asia/Shanghai")
    graph.load(events=[{"user": "b", "item": "x", "time": "2024-06-01 20:00"}])
    graph.record("c", "x", time="2024-06-01 20:00")
    cypher(query("app/record_event"), event={"user": "d", "item": "x", "time": "2024-06-01 20:00"})
    cypher(query("app/record_event"), event={"user": "e", "item": "x", "time": "2024-06-01T07:00:00-05:00"})
    graph.export(tmp_path / "out")
    assert (tmp_path / "out" / "events.csv").read_text("utf-8").count("2024-06-01T12:00:00") == 5
    with pytest.raises(ConfirmationError, match="from Asia/Shanghai to UTC"):
        graph.load(events=[{"user": "a", "item": "x", "time": "2024-06-01 20:00"}], time_zone="UTC")


@pytest.mark.parametrize("with_downvotes", [False, True])
def test_ratings_of_one_are_votes(graph, with_downvotes):
    shelves = {"cook": ["pan", "whisk", "ladle"], "hiker": ["tent", "boots", "map"]}
    rows = [
        {"user": f"{kind}{at}", "item": item, "rating": 1}
        for kind in shelves
        for at in range(4)
        for item in shelves[kind]
    ]
    rows += [{"user": "new", "item": "pan", "rating": 1}, {"user": "new", "item": "whisk", "rating": 1}]
    rows += [{"user": "new", "item": "tent", "rating": -1}] if with_downvotes else []
    graph.load(events=rows)
    counts = graph.build().counts
    assert (counts["rating scale"], counts.get("ratings off the scale", 0)) == (1, 0)
    recommended = [result.id for result in graph.recommend("new")]
    assert recommended[0] == "ladle"
    assert "tent" not in recommended or not with_downvotes
