// The least or the greatest of a list.
reduce(best = null, item IN {{items}} | CASE WHEN best IS NULL OR item {{beats}} best THEN item ELSE best END)
