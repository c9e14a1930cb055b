"""What several habits look for in a line."""

import re

from comarker.formats.banks.typed.drafts import FIELD

OTHER_NUMBER = re.compile(
    r"(?:(\d{1,5})\s?[-–—:：,，/](?!\s?\d+\s*[A-H]{2}|\d)|[\[【](\d{1,5})[\]】]|(?:#|(?i:no|q)\.\s?)(\d{1,5})\b[.:)]?"
    r"|(\d{1,5})[ \t]+(?=[A-Z][a-z]+ .*\?$))\s*(?=\S)"
)
BLANK = re.compile(r"[(（]\s*[)）]|_{2,}")
TICK = r"(?:[✓✔✅√]\ufe0f?|[(（\[](?i:correct|正确答案)[)）\]])"
TRUTH = r"[√×✓✗对错]|正确|错误|正確|錯誤|對|錯|[TF]|(?i:true|false)"
_KEY_OPENING = re.compile(r"[(（]?[A-H]+(?![A-Za-z\s]*[a-z])(?:\W|$)|[√×对错TF](?:\W|$)|正确|错误")


def is_asking(text: str) -> bool:
    return bool(BLANK.search(text)) or text.endswith(("?", "？"))


def is_key(text: str) -> bool:
    return bool(_KEY_OPENING.match(text) or ((mark := FIELD.match(text)) and not mark["noise"]))
