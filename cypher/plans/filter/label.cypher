// A condition: n has one of some labels.
any(label IN labels(n) WHERE label IN {{labels}})
