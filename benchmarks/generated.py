"""A generated graph and log of any size: invented names in both languages, hubs, tastes, searches and purchases."""

import numpy as np

SYLLABLES = [first + vowel + last for first in "bcdfghklmnprstvwz" for vowel in "aeiou" for last in ("", "n", "r", "l")]
SURNAMES = "王李张刘陈杨黄赵周吴徐孙马朱胡郭何林罗高梁宋郑谢韩唐冯董萧程曹袁邓许傅沈曾彭吕苏卢蒋蔡贾丁魏薛叶阎"
GIVEN = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲燕彬鹏辉建国志文春梅兰竹菊江河湖海山川云雨雪风"
    "花月星辰天地金木水火德仁义礼智信安宁康泰福寿喜乐永长远东南西北中青白紫翠晨曦阳光思慧雅琴诗书画清正新成"
)
# Each type's share of the entities, and each relation's ends and share of the facts.
TYPES = {"Film": 0.2, "Person": 0.6, "Company": 0.1, "City": 0.099, "Genre": 0.001}
RELATIONS = {
    "starring": ("Film", "Person", 0.3),
    "director": ("Film", "Person", 0.03),
    "genre": ("Film", "Genre", 0.07),
    "studio": ("Film", "Company", 0.04),
    "birthplace": ("Person", "City", 0.06),
    "employer": ("Person", "Company", 0.15),
    "knows": ("Person", "Person", 0.28),
    "office": ("Company", "City", 0.07),
}
CIRCLE = 500
YEAR, START = 365 * 86_400, 1_700_000_000


def _names(count, rng):
    parts = rng.integers(10**6, size=(count, 4)).tolist()
    return [
        SURNAMES[a % len(SURNAMES)] + "".join(GIVEN[one % len(GIVEN)] for one in (b, c, d)[: 2 + a % 7 // 4])
        if at % 3 == 0
        else "{}{} {}{}".format(*(SYLLABLES[one % len(SYLLABLES)] for one in (a % 40, b % 60, c, d))).title()
        for at, (a, b, c, d) in enumerate(parts)
    ]


def _drawn(places, size, rng):
    """Half are popular with all, by a power law; half are of the circle of each place, which is from 0 to 1."""
    near = (places * size // CIRCLE * CIRCLE + rng.random(len(places)) ** 2 * CIRCLE).astype(int) % size
    return np.where(rng.random(len(places)) < 0.5, near, (size ** rng.random(len(places))).astype(int) - 1)


def _write(path, header, parts):
    with path.open("w", encoding="utf-8") as stream:
        stream.write("\t".join(header.split()) + "\n")
        for columns in parts:
            stream.writelines(map(("\t".join(["{}"] * len(columns)) + "\n").format, *columns))


def write(folder, entities):
    """Ten facts and ten events to an entity. Films are the items, and there is a user to every five entities."""
    rng = np.random.default_rng(0)
    names, sizes = _names(entities, rng), {kind: round(share * entities) for kind, share in TYPES.items()}
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    ids = np.array([f"e{at}" for at in range(entities)], object)
    kinds = [kind for kind, size in sizes.items() for _ in range(size)]
    _write(folder / "entities.tsv", "id name types", [(ids, names, kinds)])

    def facts():
        for relation, (head, tail, share) in RELATIONS.items():
            places = rng.random(int(10.5 * share * entities))
            heads, tails = starts[head] + (places * sizes[head]).astype(int), _drawn(places, sizes[tail], rng)
            yield ids[heads], [relation] * len(places), ids[starts[tail] + tails]

    def events():
        users = entities // 5
        for month in range(10):
            visitors = np.repeat(rng.integers(users, size=entities // 4), 4)
            items = _drawn(visitors / users, sizes["Film"], rng)
            began = START + (month + rng.random(entities // 4)) * YEAR / 10
            times = (began[:, None] + 90 * np.arange(4)).ravel().astype(int)
            actions = rng.choice(["click", "view", "purchase"], entities, p=[0.2, 0.7, 0.1]).tolist()
            queries = [names[item] * (action == "click") for item, action in zip(items.tolist(), actions, strict=True)]
            yield [f"u{one}" for one in visitors.tolist()], ids[items], actions, times.tolist(), queries

    _write(folder / "triples.tsv", "head relation tail", facts())
    _write(folder / "events.tsv", "user item action time query", events())
