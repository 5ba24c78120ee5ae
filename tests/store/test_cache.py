from kgneo.store.cache import Cache


def test_a_value_is_made_once_even_if_it_is_none():
    cache, calls = Cache(), []
    assert [cache.value("key", lambda: calls.append(1)) for _ in range(2)] == [None, None]
    assert calls == [1]


def test_only_missing_rows_are_fetched_until_the_capacity_is_passed():
    cache, asked = Cache(capacity=2), []

    def fetch(keys):
        asked.append(keys)
        return [(key, key * key) for key in keys if key > 0]

    def rows(*keys):
        return list(cache.rows("squares", keys, fetch, lambda _: 1).items())

    assert rows(2, 0, 1, 2) == [(2, 4), (1, 1)]
    assert rows(3, 2) == [(3, 9), (2, 4)]
    assert rows(2) == [(2, 4)]
    assert asked == [[2, 0, 1], [3], [2]]
