"""A small bilingual graph of films, books, people, companies and countries, written from well-known facts.

Its log is generated.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
QUESTIONS = ("红楼梦是谁写的", "films directed by Nolan")
NEXT_STEPS = (
    "search 红楼梦的导演",
    "search 'when did Steve leave apple'",
    "link 'Michael Jordan machine learning'",
    "search 'science fiction' --type film --where 'year>=2010'",
    "show Inception",
    "suggest China India Brazil",
    "paths Nolan 'Kate Winslet'",
    "recommend --like Inception",
    "critique Inception newer 'not this director'",
    "trending",
    "topics",
    "db credentials",
    "db stop",
)
