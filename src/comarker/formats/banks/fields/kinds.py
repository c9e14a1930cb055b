"""The names that banks give to kinds of question."""

import re
from functools import lru_cache

KINDS = "单选|多选|单项选择|多项选择|不定项选择|不定项|选择|判断|是非|填空|简答|问答|论述|计算|解答|应用|名词解释|案例分析|單選|多選|選擇|判斷"
ENGLISH_KINDS = (
    r"(?i:(?:multiple|single|multi)[- ]?(?:choice|response|answer|select)|true(?: or |\s?/\s?|-)false"
    r"|short[- ]answer|fill[- ]in(?:[- ]the)?[- ](?:blank|gap)s?)"
)
_NAMES = {
    "multiple": r"多[选選项]|不定项|multi(?:ple)?[-_ ]?(?:response|answer|select)|checkbox|^(?:m[ars]|msq|multiple)$",
    "single": r"[单單][选選项]|multi(?:ple)?[-_ ]?choice|single[-_ ]?(?:choice|answer|select)|^(?:mcq?|single)$",
    "true/false": r"判[断斷]|是非|true\W*(?:or|_)?\W*false|^(?:t/?f|boolean)$",
    "blank": r"填空|fill[-_ ]in|completion|cloze|^(?:blank|fib|fib_plus)$",
    "open": r"简答|问答|论述|计算题|解答|应用题|名词解释|案例分析|short[- ]answer|essay|open[-_ ]ended|^(?:open|ess|sa|sr|wr)$",
}
_TAG = (
    rf"[\d/\s]+(?:{KINDS})题\s*\n|\s*[(（\[【](?:(?:{KINDS})题?|{ENGLISH_KINDS})?[,，\s]*(?:[\d.]+\s*分)?"
    r"(?<=[题分选断空答择題選斷ertksp])[)）\]】]"
    r"|\s*[(\[][\d.]+ ?(?i:points?|marks?|pts?)[)\]]"
    rf"|(?:{KINDS})[题題](?:\s*[:：,，、]\s*|\s+|(?=\d+\s*[.．、]))|{ENGLISH_KINDS}\s+(?=\d+\s*[.)]\s)"
)
_TAGS = re.compile(rf"(?:{_TAG})+")


@lru_cache(maxsize=1024)
def kind_named(label: str) -> str:
    """From a heading, a sheet's name, a tag or a code. Empty if it names no kind, or several."""
    name = re.split(r"(?<=[\w])\s*[(（:：]", label.strip().casefold())[0]
    kinds = [kind for kind, pattern in _NAMES.items() if re.search(pattern, name)]
    return kinds[0] if len(kinds) == 1 else ""


def untagged(stem: str) -> tuple[str, str]:
    """The kind that tags such as `(单选题, 2分)` state, and the text after them."""
    tags = _TAGS.match(stem)
    return (kind_named(re.sub(r"[(（]", " ", tags[0])), stem[tags.end() :]) if tags else ("", stem)
