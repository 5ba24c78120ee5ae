"""The methods of `Graph` that read the log."""

from __future__ import annotations

from typing import Any

from kgneo.errors import InputError
from kgneo.graph.base import Base, Texts
from kgneo.ingest.options import language_of, many
from kgneo.results import (
    Concept,
    Critique,
    Profile,
    Push,
    Recommendations,
    Report,
    Result,
    Results,
    Topic,
    Trending,
)


class Recommending(Base):
    def trending(
        self,
        at: Any = None,
        *,
        method: str = "default",
        trend: str | None = None,
        language: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Trending:
        """The hottest items, from the events before `at`. `trend` keeps to those rising, steady or falling."""
        from kgneo.trends.trending import trending

        return trending(self._loaded(k), at, method, trend, k, self._selection(type, where), language_of(language))

    def topics(
        self,
        text: str | None = None,
        *,
        method: str = "default",
        count: int | None = None,
        items: int | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Topic]:
        """The hottest topics, or the hot ones near a query. `items` limits how many each lists."""
        from kgneo.trends.topics import topics

        return topics(self._loaded(k), text, method, count, items, k, self._selection(type, where))

    def concept(self, query: str, titles: Texts = (), *, method: str = "default", k: int = 10) -> Concept:
        """The concept that a query and its clicked titles express. It needs nothing to be loaded."""
        from kgneo.trends.concept import concept

        return concept(self._any(k), query, many(titles), method, k)

    def recommend(
        self,
        user: str | None = None,
        *,
        like: Texts = (),
        dislike: Texts = (),
        skip: Texts = (),
        all: bool = False,
        method: str = "default",
        diversity: float = 0,
        offset: int = 0,
        why_not: str | None = None,
        language: str | None = None,
        trusted: bool = False,
        scheduler: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Recommendations | Report:
        """Items for a user, or for someone who likes some items. With `all`, write every user's list to the graph."""
        from kgneo.recommend.recommend import Request, recommend

        request = Request(
            user, many(like), many(dislike), many(skip), method, diversity, offset, why_not, language_of(language)
        )
        if all:
            from kgneo.recommend.everyone import recommend_all

            return recommend_all(self._loaded(k, trusted), request, k, self._selection(type, where), scheduler)
        return recommend(self._loaded(k, trusted), request, k, self._selection(type, where))

    def critique(
        self,
        entity: str,
        say: Texts = (),
        *,
        user: str | None = None,
        skip: Texts = (),
        language: str | None = None,
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Critique:
        """Items like this one, but for a remark such as `newer` or `not this director`."""
        from kgneo.recommend.critique import critique
        from kgneo.recommend.recommend import Request

        request = Request(user, skip=many(skip), language=language_of(language))
        return critique(self._loaded(k), entity, many(say), request, k, many(type), many(where))

    def profile(
        self,
        user: str | None = None,
        *,
        like: Texts = (),
        all: bool = False,
        write: bool = True,
        language: str | None = None,
        k: int = 10,
    ) -> Profile | Report:
        """A user's items, values and covering concepts, written to the graph. With `all`, every user's."""
        from kgneo.recommend.profile import profile, profile_all
        from kgneo.recommend.recommend import Request

        if all:
            if user is not None or like or not write:
                raise InputError("--all writes every user's profile, so it takes no user, --like or --no-write.")
            return profile_all(self._loaded(k), k, language_of(language))
        return profile(self._loaded(k), Request(user, many(like), language=language_of(language)), k, write)

    def complements(
        self,
        entity: str,
        *,
        substitutes: bool = False,
        method: str = "default",
        k: int = 10,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Result]:
        """What is bought with an item; or, with `substitutes`, in its place."""
        from kgneo.recommend.complements import complements

        return complements(self._loaded(k), entity, substitutes, method, k, self._selection(type, where))

    def push(
        self,
        user: str | None = None,
        *,
        like: Texts = (),
        all: bool = False,
        language: str | None = None,
        k: int = 1,
        type: Texts = (),
        where: Texts = (),
    ) -> Results[Push]:
        """The item to push after a user's recent purchase, with its message."""
        from kgneo.recommend.push import push
        from kgneo.recommend.recommend import Request

        request = Request(user, many(like), language=language_of(language))
        return push(self._loaded(k), request, all, k, self._selection(type, where))
