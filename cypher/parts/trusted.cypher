// Whether a fact counts. A store that leaves out suspect facts puts parts/likely in its place.
true /* trusted _ */
