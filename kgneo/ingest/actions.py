"""The actions that a log may hold, their usual spellings, and how much interest each shows."""

from functools import lru_cache

from kgneo.language.fold import key

WEIGHTS = {
    "view": 0.5,
    "click": 0.5,
    "cart": 0.75,
    "repost": 1.0,
    "like": 1.0,
    "purchase": 1.0,
    "rate": 1.0,
    "dislike": -1.0,
    "search": 0.0,
    "follow": 1.0,
    "edit": 0.0,
}
# A user's latest opinion of an item overrules whatever else they did with it.
OPINIONS = ("like", "dislike", "rate")
NO_ITEM = ("search",)
# These take a purchase back. A void row is the order itself, with a status such as cancelled.
CANCEL, RETURN, VOID = UNDOING = ("cancel", "return", "void")
# What was shown and not chosen.
IMPRESSION = "impression"
# They are kept, and show no interest.
NEUTRAL = (IMPRESSION, *UNDOING)
_SPELLINGS = {
    "view": "view views viewed pv pageview visit read watch play listen detail viewitem productview "
    "productviewed watched played 浏览 查看 阅读 观看 播放",
    "click": "click clicks clicked tap open selectitem 点击",
    "cart": "cart addtocart addcart basket wishlist addtowishlist addedtocart 加购 购物车 加入购物车",
    "repost": "repost retweet share 转发 分享",
    "like": "like likes liked favorite favourite fav collect bookmark upvote thumbsup up 好评 喜欢 点赞 赞 收藏",
    "purchase": "purchase purchases purchased buy bought order transaction 购买 下单",
    "rate": "rate rated rating 评分 打分",
    "dislike": "dislike dislikes disliked downvote thumbsdown notinterested down 差评 不喜欢 不感兴趣 踩",
    "search": "search searched query 搜索 查询",
    "follow": "follow 关注",
    "edit": "edit edited update rewrite 编辑 修改",
    CANCEL: "cancel canceled cancelled cancellation cancelorder ordercanceled ordercancelled 取消 取消订单",
    RETURN: "return returns returned refund refunds refunded orderrefunded 退货 退款",
}
_ACTIONS = {spelling: action for action, spellings in _SPELLINGS.items() for spelling in spellings.split()}


@lru_cache(10_000)
def action_of(text: str | None, has_item: bool = True) -> str:
    """Our name for an action; one that we do not know keeps its own."""
    if not text:
        return "click" if has_item else "search"
    action = _ACTIONS.get(key(text), text.strip().lower())
    return "click" if action == "search" and has_item else action


def action_with(text: str | None, value: float | None) -> str:
    """The action of an event on an item. A purchase of a negative quantity is a return."""
    action = action_of(text)
    return RETURN if action == "purchase" and value is not None and value < 0 else action
