// The weight of an isA fact: its property `weight` or `count` where that is a positive number, or else 1.
head([weight IN [_.weight, _.count, 1] WHERE weight IS :: INTEGER NOT NULL | FLOAT NOT NULL AND weight > 0])
