"""A generated log: six weeks of invented people, in which the classical novels flare and fade and space films rise."""

import datetime
import random
from collections.abc import Iterator
from typing import Any

START = datetime.datetime(2025, 3, 1)
DAYS = 42
PEOPLE = 90
NAMES = ("ann", "bo", "chen", "dee", "li", "wei")
# What each kind of person searches for, and what they then open.
TASTES = (
    {
        "best science fiction films": "inception matrix interstellar",
        "nolan films": "inception dunkirk dark-knight memento interstellar",
        "war films": "dunkirk",
        "mind bending thrillers": "memento inception matrix",
    },
    {
        "leonardo dicaprio films": "titanic inception revenant gatsby-film",
        "dicaprio best roles": "inception titanic",
        "top ten romance films": "titanic gatsby-film",
        "family adventure films": "toy-story life-of-pi",
    },
    {
        "武侠电影大全": "crouching-tiger hero",
        "张艺谋的电影有哪些": "hero to-live-film",
        "余华小说": "to-live to-live-film",
    },
)
FLARE = {
    "四大名著有哪些": "red-chamber journey three-kingdoms water-margin",
    "四大名著电视剧": "red-chamber-series journey-series",
    "红楼梦电视剧": "red-chamber-series red-chamber",
}
RISE = {
    "太空科幻电影推荐": "wandering-earth interstellar",
    "刘慈欣科幻": "three-body wandering-earth",
    "流浪地球发布续集预告": "wandering-earth",
}
BOUGHT_WITH = {
    "three-body": "wandering-earth",
    "wandering-earth": "three-body",
    "red-chamber": "red-chamber-series",
    "journey": "journey-series",
    "gatsby-film": "gatsby",
    "to-live-film": "to-live",
    "inception": "interstellar",
}


def events() -> list[dict[str, Any]]:
    rng = random.Random(7)
    people = [*NAMES, *(f"user-{number}" for number in range(len(NAMES), PEOPLE))]
    rows: list[dict[str, Any]] = []
    for day in range(DAYS):
        flare, rise = 14 * 0.5 ** (abs(day - 31) / 1.5), 12 * 0.5 ** ((DAYS - 1 - day) / 2)
        themes = [None] * 6 + [FLARE] * round(flare) + [RISE] * round(rise)
        for theme in themes:
            number = rng.randrange(PEOPLE) if theme or rng.random() < 0.92 else rng.randrange(len(NAMES))
            moment = START + datetime.timedelta(day, rng.randrange(8 * 3600, 23 * 3600))
            visit = _visit(rng, theme or TASTES[number % len(TASTES)], people[number % len(NAMES)])
            for step, row in enumerate(visit):
                rows.append({"user": people[number], "time": moment + datetime.timedelta(minutes=2 * step)} | row)
    return rows


def _visit(rng: random.Random, theme: dict[str, str], friend: str) -> Iterator[dict[str, Any]]:
    query = rng.choice(list(theme))
    items = theme[query].split()
    for item in rng.sample(items, rng.randint(1, min(2, len(items)))):
        yield {"item": item, "action": "click", "query": query, "dwell": rng.choice((0.4, *range(20, 200, 10)))}
        if rng.random() < 0.3:
            yield {"item": item, "action": "purchase"}
            if item in BOUGHT_WITH and rng.random() < 0.5:
                yield {"item": BOUGHT_WITH[item], "action": "purchase"}
        elif rng.random() < 0.1:
            yield {"item": item, "action": "repost", "target_user": friend}
