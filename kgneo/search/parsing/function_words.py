"""The words of a question that carry its grammar, and no meaning of their own."""

from kgneo.language.inflection import lemma
from kgneo.language.words import STOP_WORDS

_ENGLISH = """whom whos whats wheres whens hows re ve d ll m am us i im ones thats there theres ever currently now
just really exactly actually get gets got having each other things thing anybody somebody everyone everybody
everything display find name names titles named titled called list listed see know want need like pls plz
thanks thank hey hi hello ok different distinct unique these those themselves itself between among out up
off within through during while so then kind kinds sort sorts here directly still"""
_CHINESE = """地 得 着 过 里 里面 里边 中 当中 之中 其中 上 上面 下 下面 内 于 以 向 跟 同 将 所 而 且 并 并且 以及
还有 但 但是 却 比 才 已 已经 曾 曾经 有些 有着 具有 拥有 是否 能否 有无 为啥 一 一位 一家 一部 一种 一款 哪一个
哪款 哪家 哪所 哪支 哪座 哪门 哪首 哪张 哪条 哪道 哪类 几个 几种 几位 几家 多少个 这位 这家 这款 这种 这门 这首 这道
这张 这所 这座 那位 那家 那些 它们 他们 她们 自己 他家 位 名 部 本 种 家 条 首 张 门 款 座 支 项 道 件 台 辆 类
篇 哈 哦 呃 嗯 啦 哇 喔 噢 来着 谢谢 您 您好 你好 麻烦 帮 帮忙 查 查查 查询 查下 看看 找 找找 问 问下 问问 列出
列举 说说 所有 全部 叫 叫做 名字 名称 现在 目前 究竟 具体 分别 需要 的话 来 去 一本 一首 一道 一台 一辆 一座 一所
一支 一门 一张 一条 一篇 一类 直接 大概 一般 列 到 起来 栋 哪栋 哪几 哪辆 哪台 哪篇 哪间 间 场 只"""
FUNCTION_WORDS = STOP_WORDS | frozenset(_ENGLISH.split()) | frozenset(_CHINESE.split())

# Verbs so general that they may stand for whichever relation joins two things.
_LIGHT = """use make take go come put run hold belong include contain
involve offer provide feature handle carry associate relate link
connect receive appear available part 做 用 搞 干 弄 带 放 拿 属于 归 算 包括 包含 含
含有 使用 采用 提供 涉及 相关 有关 关于 对应 进行 出 出现 作为 用到 所在 旗下 负责"""
LIGHT_VERBS = frozenset(map(lemma, _LIGHT.split()))
