"""Points that name a kind of thing to say, and the forms in which it is said.

"Give the time and place" shares no word, and little meaning, with "We meet in the hall on Friday".
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from comarker.text.languages import Language

_MONTHS = "january|february|march|april|june|july|august|september|october|november|december"
_CUES = (
    # What the point asks for, in English and Chinese; and what a sentence that gives it has.
    (
        r"(?:say|tell|ask|state|explain|and) (?:\w+ )?when|(?:the|what) time|time and|dates?|how long",
        "时间|日期|何时|什么时候|多久",
        rf"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|{_MONTHS}|in may|may \d\w*|tomorrow|tonight|weekends?"
        r"|(?:this|next) (?:week|month|term)|morning|afternoon|evening|summer|winter|easter|christmas|o'clock"
        r"|\d+(?::\d\d| ?[ap]\.?m)|(?:\d+|two|three|four|five) (?:hours|days|weeks|months)",
        r"(?:周|星期)[一二三四五六日天末]|[明后]天|[上下中]午|[早晚]上|下个?(?:周|星期|月)|[寒暑]假"
        r"|[\d一二两三四五六七八九十半](?:月|日|号|天|点[钟半]|个?小时)",
    ),
    (
        r"(?:^|(?:say|tell|ask|state|explain|and) (?:\w+ )?)where|(?:the|and|a) place|venue|location",
        "地点|哪里|何处|场地",
        r"(?:in|at|outside) (?:\w+'?s? ){0,3}(?:hall|room|classroom|library|gym|playground|gate|park|cent(?:re|er)"
        r"|museum|theat(?:re|er)|cinema|station|airport|hotel|restaurant|square|stadium|building|office|house)",
        r"[在于到]\w{0,8}(?:[馆厅室场园堂楼站店]|门口|中心)",
    ),
    (
        r"why|reasons?",
        "原因|理由|为什么",
        r"because|since|as (?:i|it|we|they)|so (?:i|it|we|they|that)|due to|reasons?|that's why|therefore",
        "因为|由于|所以|因此|原因",
    ),
    (
        r"invit\w+",
        "邀请|邀约",
        r"invit\w+|would you like to|join (?:us|me)|welcome to|why not come|come (?:and|along)"
        r"|you (?:can|could|will) (?:come|join|attend|be there)",
        "邀请|欢迎|诚邀|光临",
    ),
    (
        r"ask|enquire|inquire|request",
        "询问|咨询|请求|请教|求助",
        r"\w+(?=\?)|(?:could|would|can) you|please (?:tell|let|send)|wonder\w*|(?:like|want) to know",
        r"\?|请问|能否|可否|想知道|想了解",
    ),
    (
        r"thanks?|gratitude",
        "感谢|致谢|谢意",
        r"thanks?|grateful|gratitude|appreciat\w+",
        "谢谢|感谢|感激",
    ),
    (
        r"apolog\w+|sorry|regret",
        "道歉|歉意|致歉|遗憾",
        r"sorry|apolog\w+|forgive|regret|pity",
        "对不起|抱歉|道歉|歉意|原谅|遗憾",
    ),
    (
        r"suggest\w*|advi[cs]e|recommend\w*|propos\w+|solutions?",
        "建议|推荐|倡议|呼吁|办法|措施",
        r"suggest\w*|advi[cs]\w+|recommend\w*|should|had better|you'd better|ought to|why not|why don't"
        r"|(?:how|what) about|(?:you|they|we) could|let's|good idea",
        "建议|应该|应当|最好|不妨|推荐|让我们",
    ),
    (
        r"opinions?|views?|you (?:think|agree)|position",
        "看法|观点|态度|评论|评价",
        r"i (?:\w+'?t? )?(?:think|believe|feel|agree|disagree)|my (?:\w+ )?(?:opinion|view)|as far as i",
        r"我\w{0,4}(?:认为|觉得|赞[成同]|同意|支持|反对)|我看|对我来说",
    ),
    (
        r"feelings?|you fe(?:el|lt)|you learn(?:ed|t)",
        "感受|感想|收获|体会|心情",
        r"fe(?:el|lt)|learn(?:ed|t)|reali[sz]ed|proud|happy|moved|meaningful|unforgettable|enjoyed|taught",
        "感到|觉得|明白|懂得|学到|体会|难忘",
    ),
    (
        r"hopes?|wish(?:es)?|expectations?",
        "期待|期望|希望|祝愿|祝福|愿望",
        r"hop(?:e|ing)|wish(?:es)?|look(?:ing)? forward|expect\w*",
        "希望|期待|盼望|祝",
    ),
    (
        r"prepar\w+|to bring|requirements?",
        "准备|注意事项|要求",
        r"prepar\w+|bring|wear|remember to|forget to|in advance|beforehand|had better|(?:need|have|required) to",
        "准备|携带|带上|提前|务必|注意",
    ),
    (
        r"what will happen|activities|programme|arrangements?",
        "活动内容|安排|活动过程",
        r"(?:we|students|everyone|you) (?:will|can)|there (?:will be|are)|such as|includ\w+|activit\w+|first",
        "将会|包括|首先|然后|届时",
    ),
    (
        r"purpose|why you are writing",
        "目的",
        r"(?:writing|write) to|in order to|aim\w*|purpose",
        "为了|目的|旨在",
    ),
    (
        r"introduce yourself|who you are",
        "自我介绍|个人情况|个人信息",
        r"my name|i(?: am|'m) (?:an? |\d|li hua)|years old",
        "我叫|我是|名字",
    ),
    (
        r"contact|sign up|how to apply",
        "联系方式|报名",
        r"contact|e-?mail|phone|call|sign up|register|website",
        "联系|电话|邮箱|报名",
    ),
)
_INSTRUCTION = re.compile(
    r"(?:please )?(?:say|state|mention|describe|explain|discuss|give|tell|(?:write|talk) about)(?: that)? "
    r"|请?(?:简要)?(?:说明|写明|写出|写到|描述|谈谈|提到|表明|指出|简述)",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:^|^(?:based on|in|after|using|from) [^,]+, )(?:please )?(?:write|ask|invite|thank|apologi[sz]e|suggest|advise"
    r"|recommend|offer|promise|choose|include|use|support|cite|summari[sz]e|list|name|identify|compare|introduce|express"
    r"|provide|show|make|read|describe|explain|persuade|how|why|what|either|suppose|imagine)\b"
    r"|^(?:请|询问|邀请|表示|表达|介绍|提出|给出|列举|分析|比较|假[如设定]|要求)|\?$",
    re.IGNORECASE,
)
_OPINION = re.compile(
    r"\b(?:your (?:own )?(?:opinion|views?|position)|do you (?:think|believe|agree)|agree or disagree|persua\w+)\b"
    r"|你的(?:看法|观点)|你(?:认为|同意|是否)|议论文",
    re.IGNORECASE,
)


@cache
def _patterns() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    def either(english: str, chinese: str) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{english})\b|{chinese}")

    return [(either(*cue[:2]), either(*cue[2:])) for cue in _CUES]


def subject_of(point: str) -> str:
    """Without an opening such as "Say that", which no essay would repeat."""
    return point[found.end() :] or point if (found := _INSTRUCTION.match(point)) else point


def cue_shares(sentences: Sequence[str], points: Sequence[str]) -> np.ndarray:
    """For each sentence and point, the share of the kinds of thing asked for that the sentence gives."""
    given, asked = np.zeros((len(sentences), len(points))), np.zeros(len(points))
    for asks, gives in _patterns():
        if (wanted := np.array([bool(asks.search(point.lower())) for point in points])).any():
            given += np.outer([bool(gives.search(sentence.lower())) for sentence in sentences], wanted)
            asked += wanted
    return given / np.maximum(asked, 1)


def is_instruction(sentence: str) -> bool:
    """Or a question, or a choice: nothing that could be true or false."""
    return bool(_INSTRUCTION.match(sentence) or _COMMAND.search(sentence))


def names_a_kind(point: str, language: Language) -> bool:
    """Whether it only says what sort of thing to write, so that an essay can make it without any of its words."""
    prepared = language.prepare(point)
    cued = any(asks.search(prepared.lower()) for asks, _ in _patterns())
    return cued or is_instruction(prepared) or len(language.terms(prepared)) < 3


def asks_for_an_opinion(prompt: str) -> bool:
    """The task is set at one end of the prompt. What lies between may be a passage."""
    return bool(_OPINION.search(f"{prompt[:200]}\n{prompt[-400:]}"))
