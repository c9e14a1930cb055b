"""Which of the names that a bank files its questions under are subjects."""

import re
import unicodedata
from functools import lru_cache

_TAUGHT = re.compile(
    r"(?:小学|初中|高中|大学|[初高][一二三]|.年级)?(语文|数学|英语|物理|化学|生物|历史|地理|政治|科学|音乐|美术|体育|日语|信息技术|道德与法治)"
    r"(?:学|题库|试题)?|(?:(?:year|grade) \d+ |gcse |a level |ap )?(english|literature|math|physics|chemistry|biology"
    r"|science|history|geography|economics|psychology|music|art|french|german|spanish|latin|chinese|computing"
    r"|python|javascript|java|c\+\+|c#|sql)(?:s|ematics)?(?: \d+| questions)?"
)
_SHELF = re.compile(
    r"\d|^(?:top|sheet|questions|\$\w+\$)$|\b(?:default|chapter|unit|week|part|quiz|test|exam|bank|import|copy|old|new|essay)"
    r"|[章节题卷]|单元|默认|缺省|导入|备份"
)


@lru_cache(maxsize=1024)
def subject_name(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).casefold().split())


@lru_cache(maxsize=1024)
def subject_of(category: str, open_ended: bool) -> str:
    """From a sheet's name or a category's path, which is mostly a chapter, a kind of question or a source.

    A question with neither options nor a key, such as "Describe the main character", has only its category to say
    what it is about. For that one, any name counts that does not look like a place on a shelf.
    """
    names = [name.strip() for name in subject_name(category).split("/")]
    taught = [found[1] or found[2] for name in names if (found := _TAUGHT.fullmatch(name))]
    topics = [
        name for name in names[-1:] if open_ended and not (_SHELF.search(name) or _TAUGHT.fullmatch(name))
    ]
    return "/".join([*taught[-1:], *topics])
