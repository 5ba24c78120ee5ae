// A condition on the fact r, for a step whose relations run in different directions.
(type({{r}}) IN {{forward}} AND startNode({{r}}) = {{near}} OR type({{r}}) IN {{backward}} AND endNode({{r}}) = {{near}})
