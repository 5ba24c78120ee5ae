"""The stated limits. docs/loading.md lists them for users."""

# A Neo4j index key holds about 8 kB, and a character takes up to four bytes.
ID_LENGTH = 2_000
# Relation, attribute and type names become Neo4j tokens.
TOKEN_LENGTH = 1_000
# A store holds 65,536 relationship types, and never gives one back.
RELATION_TYPES = 50_000
ATTRIBUTE_NAMES = 50_000
TYPE_NAMES = 100_000
CELL_LENGTH = 10_000_000
ROW_LENGTH = 20_000_000
# As many as a spreadsheet has.
COLUMNS = 16_384
# What one entity of an XML file may expand to.
XML_ENTITY_LENGTH = 1_000
QUERY_LENGTH = 1_000
# What one plan may read and how long it may run; and the parts that one given as JSON may have.
PLAN_ROWS = 2_000_000
PLAN_SECONDS = 5
PLAN_PARTS = 100
EXAMPLES = 100
LIKES = 1_000
TAXONOMY_TERMS = 20_000
RESULTS = 10_000
# A live question reads at most this many neighbours of an entity through any one relation.
HUB_DEGREE = 10_000
# The events or changes that an app sends at once.
BATCH = 1_000
