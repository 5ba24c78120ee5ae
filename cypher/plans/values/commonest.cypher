// Keeps the rows of values/values that most members have.
WITH rows, reduce(most = 0, row IN rows | CASE WHEN row[2] > most THEN row[2] ELSE most END) AS most
WITH [row IN rows WHERE row[2] = most] AS rows
