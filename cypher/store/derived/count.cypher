// How many relationships of one type there are.
RETURN COUNT { ()-[:{{kind}}]->() }
