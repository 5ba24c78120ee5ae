"""The commands that recommend."""

from functools import partial
from typing import Annotated

from kgneo.errors import InputError
from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, WRITES, Argument, Bounds, Option, Texts, command
from kgneo.graph.options import MOST_REMOTE_RESULTS, K, Language, Scheduler, Trusted, Types, Where, methods
from kgneo.ingest.options import language_of, many
from kgneo.language.messages import message
from kgneo.results import Critique, Profile, Push, Recommendations, Report, Result, Results

User = Annotated[str | None, Argument("For this user.", "ID", or_option=True)]
Like = Annotated[Texts, Option("For someone who likes these.", "ITEM", greedy=True)]
Everyone = Annotated[bool, Option("For every user.", local=True)]


class RecommendCommands(Base):
    """Recommend"""

    @command(READS, "recommend --like Inception --where 'year>=2010'", columns=("user", "like"))
    def recommend(
        self,
        user: User = None,
        *,
        like: Like = (),
        dislike: Annotated[Texts, Option("For someone who dislikes these.", "ITEM", greedy=True)] = (),
        skip: Annotated[Texts, Option("Leave these out.", "ITEM", greedy=True)] = (),
        repeats: Annotated[
            str, Option("The user's own items: only (buy again), never (something new), allow, or auto, by the log.")
        ] = "auto",
        all: Annotated[bool, Option("Write every user's list to the graph.", local=True)] = False,
        method: Annotated[
            str,
            methods("vsm, metapath, pagerank, embedding, itemknn, mf, ease, or one that `train` stored", local=True),
        ] = "default",
        diversity: Annotated[float, Option("From 0 to 1: how far to keep alike items apart.")] = 0,
        offset: Annotated[
            int,
            Option(
                "Pass over this many results, for the next page.", remote_bounds=Bounds(0, 10 * MOST_REMOTE_RESULTS)
            ),
        ] = 0,
        why_not: Annotated[
            str | None, Option("Say what removed this item, or where it ranked and why.", "ITEM")
        ] = None,
        pin: Annotated[Texts, Option("Put this item first, or those that pass this condition.", "RULE")] = (),
        boost: Annotated[Texts, Option("Move this item up, or those that pass this condition.", "RULE")] = (),
        boost_by: Annotated[float, Option("What a boost divides an item's rank by.")] = 5,
        bury: Annotated[Texts, Option("Put this item last, or those that pass this condition.", "RULE")] = (),
        new_share: Annotated[float, Option("From 0 to 1: the share of the slots that go to new items.")] = 0,
        new: Annotated[Texts, Option("Which items are new.  [default: those with no event yet]", "RULE")] = (),
        language: Language = None,
        trusted: Trusted = False,
        scheduler: Scheduler = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Recommendations | Report:
        """Recommend items, with reasons, to a user or to someone who likes some items."""
        from kgneo.recommend.placing import Placer, Placing
        from kgneo.recommend.recommend import recommend
        from kgneo.recommend.request import Request

        request = Request(
            user,
            many(like),
            many(dislike),
            many(skip),
            method,
            diversity,
            offset,
            why_not,
            language_of(language),
            repeats,
        )
        placing = Placing(many(pin), many(boost), many(bury), many(new), boost_by, new_share)
        if all and placing:
            raise InputError(message("site.all_is_not_placed"))
        if all:
            from kgneo.recommend.everyone import recommend_all

            return recommend_all(self._loaded(k, trusted), request, k, self._selection(type, where), scheduler)
        if scheduler:
            raise InputError(message("commands.scheduler_needs_all"))
        store = self._loaded(k, trusted)
        if placing:
            return Placer(store, request, placing, many(type), many(where), partial(recommend, store)).answer(k)
        return recommend(store, request, k, self._selection(type, where))

    @command(READS, "critique Inception newer 'not this director'")
    def critique(
        self,
        entity: Annotated[str, Argument("The item that was not quite right.")],
        say: Annotated[Texts, Argument("Remarks, such as newer or 'not this director'.")] = (),
        *,
        user: Annotated[str | None, Option("Also follow this user's taste.", "ID")] = None,
        skip: Annotated[Texts, Option("Items that were already turned down.", "ITEM")] = (),
        language: Language = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Critique:
        """Say what is wrong with an item, and get the next. On a terminal, the dialogue goes on."""
        from kgneo.recommend.critique import critique
        from kgneo.recommend.request import Request

        request = Request(user, skip=many(skip), language=language_of(language))
        return critique(self._loaded(k), entity, many(say), request, k, many(type), many(where))

    @command(WRITES, "profile ann", columns=("user", "like"), reads_with={"write": False}, private=True)
    def profile(
        self,
        user: User = None,
        *,
        like: Like = (),
        all: Everyone = False,
        write: Annotated[bool, Option("Whether to store the profile in the graph.")] = True,
        language: Language = None,
        k: K = 10,
    ) -> Profile | Report:
        """Show a user's items, the values that they share, and the concepts that cover them."""
        from kgneo.recommend.profile import profile, profile_all
        from kgneo.recommend.request import Request

        if all:
            if user is not None or like or not write:
                raise InputError(message("commands.all_profiles"))
            return profile_all(self._loaded(k), k, language_of(language))
        return profile(self._loaded(k), Request(user, many(like), language=language_of(language)), k, write)

    @command(READS, "complements 'The Three-Body Problem'", columns=("entity",))
    def complements(
        self,
        entity: Annotated[Texts, Argument("An item's id or name; or several, for a cart.")],
        *,
        substitutes: Annotated[bool, Option("List what is bought in its place instead.")] = False,
        method: Annotated[str, methods("copurchase, the published counts of users", local=True)] = "default",
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Results[Result]:
        """List what is bought with an item, or with a cart."""
        from kgneo.recommend.complements import complements

        return complements(self._loaded(k), many(entity), substitutes, method, k, self._selection(type, where))

    @command(READS, "push ann", columns=("user", "like"))
    def push(
        self,
        user: User = None,
        *,
        like: Like = (),
        all: Everyone = False,
        language: Language = None,
        k: Annotated[int, Option("How many items to choose from.", remote_bounds=Bounds(1, MOST_REMOTE_RESULTS))] = 1,
        type: Types = (),
        where: Where = (),
    ) -> Results[Push]:
        """Pick one item that goes with a user's recent purchase, and word the message."""
        from kgneo.recommend.push import push
        from kgneo.recommend.request import Request

        request = Request(user, many(like), language=language_of(language))
        return push(self._loaded(k), request, all, k, self._selection(type, where))
