"""The words that shape a plan and name nothing in the graph: not, or, how many, most."""

import re
from enum import Enum


class Marker(Enum):
    NOT = "not"
    # "Must not" asks for what is forbidden, which is not all that is not recommended.
    FORBID = "forbid"
    OR = "or"
    BOTH = "both"
    EACH = "each"
    OTHER = "other"
    SAME = "same"
    COUNT = "count"
    SUM = "sum"
    MEAN = "mean"
    COMMONEST = "commonest"
    # What no plan can express: a question that has it gets no answer.
    BEYOND = "beyond"


def english(pattern: str) -> str:
    """A pattern that matches whole words only."""
    return rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])"


_MARKERS = {
    Marker.FORBID: english(
        r"(?:should|must|can|may)(?: (?:i|you|we|one))?(?: ?not| never|n'?t)|can'?t|avoid\w*"
        r"|forbidden|banned|barred|prohibited"
    )
    + "|不(?:能够?|宜|可以?|应该?|该|适合|适宜|建议|许)|禁[止忌用]?|忌|避免|慎用|少吃",
    Marker.NOT: english(
        r"not|never|no|non|none|without|except(?: for)?|excluding|other than|besides|apart from|outside"
        r"|neither|lack(?:s|ing)?|(?:do|does|did|is|are|was|were|has|have|had|wo)n'?t"
    )
    + "|不是|不(?!知道|清楚|错|过(?![敏])|同|少|管|好意思)|没有?|从未|从没|除了|除去|排除|[之以]外|[未非无]",
    Marker.OR: english("or|nor|vs|versus") + "|或者是?|或是?|还是",
    Marker.BOTH: english("both|together|in common|all of|shared?|also|as well as|too")
    + "|同时|共同|一起|合作|既|又|都",
    Marker.EACH: english("respectively|either") + "|分别|各自",
    Marker.OTHER: english("else|other|another") + "|还(?!是)|其[他它余]|别的|另外",
    Marker.SAME: english("same") + "|同一[个家位名所座种款支部]?|相同|同样|一样|同(?![时事学])",
    Marker.COUNT: english("how many|number of|count(?: of)?")
    + "|多少|(?<![哪这那好])几(?![乎点号月])|数量|个数|总数|人数",
    Marker.SUM: english("in total|total|combined|altogether|sum(?: of)?|overall")
    + "|一共|总共|合计|总计|总和|加起来|累计|总|共",
    Marker.MEAN: english("on average|average|avg|mean") + "|平均值?",
    Marker.COMMONEST: english("most (?:common|frequent)|commonest") + "|最常见",
    Marker.BEYOND: english(
        r"only|each|every|per|median|percentage|ratio|difference|why|former(?:ly)?|ex|previous(?:ly)?|next|will|indirectly"
        r"|used? to|going to|no longer|(?<!i )(?<!we )(?:wants?|plans?|hopes?|intends?) to(?! know| see| find)"
        r"|(?:second|third|2nd|3rd)[ -](?:most|least|\w+est)|how (?:much|many \w+) (?:more|less|\w+er)"
    )
    + "|只[有用在]|仅|每[个位家种]|中位数|百分比|占比|比例|差多少|相差|为什么"
    "|第[二三四五2-5]|前任|上一任|间接|打算|不再",
}
MARKER_PATTERNS = {marker: re.compile(pattern) for marker, pattern in _MARKERS.items()}
