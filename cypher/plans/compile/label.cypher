// A condition: an entity has one of some labels.
any(label IN labels({{n}}) WHERE label IN {{labels}})
