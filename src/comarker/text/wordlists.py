"""Closed classes of words, from which features and stop lists are made."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_CLASSES = {
    "articles": _words("a an the"),
    "first_person": _words("i me my mine myself we us our ours ourselves i'm i've i'd i'll we're we've"),
    "second_person": _words("you your yours yourself yourselves you're you'll you've you'd"),
    "third_person": _words("he him his she her hers it its they them their theirs it's they're he's she's"),
    "coordinators": _words("and but or so nor yet"),
    "subordinators": _words("because although though while whereas unless since if when until whether once"),
    "relatives": _words("which who whom whose where that"),
    "prepositions": _words(
        """of in on at by for with from into onto about through throughout during between among without
        within against over under toward towards upon across after before"""
    ),
    "modals": _words("can could may might must shall should will would"),
    "auxiliaries": _words("am is are was were be been being has have had having do does did"),
    "connectives": _words(
        """however therefore moreover furthermore consequently nevertheless additionally finally firstly
        secondly lastly thus instead meanwhile overall example instance conclusion similarly hence"""
    ),
    "vague": _words("thing things stuff good bad nice lot lots very really get got like something big"),
}

ENGLISH_STOP_WORDS = frozenset().union(
    *(words for name, words in ENGLISH_CLASSES.items() if name not in ("connectives", "vague")),
    _words(
        """to as not no this these those there here then than too very just also only even all any both
        each every few more most much many other another some such own same what why how up down out off
        again further above below itself himself herself themselves doing don't doesn't didn't can't
        cannot won't isn't aren't wasn't weren't wouldn't couldn't shouldn't that's there's dont thats
        however therefore thus one s t"""
    ),
)

CHINESE_CLASSES = {
    "articles": _words("这 那 这个 那个 这些 那些 一个 一种 这种 这样 那样"),
    "first_person": _words("我 我们 咱们 自己"),
    "second_person": _words("你 你们 您"),
    "third_person": _words("他 她 它 他们 她们 它们"),
    "coordinators": _words("和 与 及 或 或者 而 并 但 但是 可是 而且 然后"),
    "subordinators": _words("因为 由于 虽然 尽管 如果 即使 只要 只有 无论 不管 除非 既然 倘若"),
    "relatives": _words("的 地 得 之 所 其"),
    "prepositions": _words("在 从 对 向 把 被 给 为 于 以 对于 关于 通过 为了"),
    "modals": _words("能 会 要 可以 应该 必须 可能 能够 应"),
    "auxiliaries": _words("是 有 了 着 过"),
    "connectives": _words("因此 所以 然而 此外 总之 首先 其次 最后 例如 比如 于是 反之 可见 同时 从而"),
    "vague": _words("很 非常 好 东西 事情 很多 觉得 真 特别 一些"),
}

CHINESE_STOP_WORDS = frozenset().union(
    *CHINESE_CLASSES.values(),
    _words(
        """也 都 就 还 又 才 不 没 没有 不是 就是 吗 呢 吧 啊
        一 个 上 下 中 里 到 说 去 来 更 最 什么 怎么 让 等"""
    ),
)
