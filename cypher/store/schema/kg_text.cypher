// Nothing: the full-text index. kgneo folds and cuts the text itself, so the index only splits on spaces.
// What was loaded must be found at once, whatever the server's default.
CREATE FULLTEXT INDEX kg_text IF NOT EXISTS FOR (n:KgEntity|KgDocument) ON EACH [n.kg_names, n.kg_words]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: false}}
