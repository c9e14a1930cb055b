"""Chinese words that pupils often miswrite, in forms that are never right. The list is model-written."""

import re
from collections.abc import Iterator
from itertools import accumulate

from comarker.essays.feedback.proofreading.mistakes import Mistake
from comarker.text.languages import CHINESE

_MEANT = dict(
    pair.split(":")
    for pair in """按排:安排 按装:安装 暴燥:暴躁 急燥:急躁 烦燥:烦躁 浮燥:浮躁 干躁:干燥 枯躁:枯燥 布署:部署 布暑:部署
    苍桑:沧桑 重迭:重叠 穿带:穿戴 脆若:脆弱 渡假:度假 防碍:妨碍 幅射:辐射 鬼计:诡计 寒喧:寒暄 喝采:喝彩
    既使:即使 即然:既然 讲诉:讲述 竟争:竞争 竟赛:竞赛 究竞:究竟 竞然:竟然 毕竞:毕竟 精萃:精粹
    决窍:诀窍 克苦:刻苦 脉博:脉搏 拼博:拼搏 膜糊:模糊 摸糊:模糊
    气慨:气概 感概:感慨 迁徒:迁徙 亲睐:青睐 清彻:清澈 融恰:融洽 松驰:松弛 题纲:提纲 通霄:通宵
    挖墙角:挖墙脚 污告:诬告 暇想:遐想 消遥:逍遥 喧泄:宣泄 渲泄:宣泄 宣染:渲染 延申:延伸 修茸:修葺
    震憾:震撼 遗撼:遗憾 装祯:装帧 追朔:追溯 座落:坐落 座标:坐标 自已:自己 己经:已经 时侯:时候 等侯:等候
    气侯:气候 问侯:问候 必竟:毕竟 幸苦:辛苦 辛福:幸福 幸勤:辛勤 辨论:辩论 辩别:辨别 分辩率:分辨率
    锻练:锻炼 陷井:陷阱 欠收:歉收 道谦:道歉 抱谦:抱歉 鼓厉:鼓励 严励:严厉 历害:厉害 经厉:经历 着名:著名
    书藉:书籍 慰籍:慰藉 狼籍:狼藉 决择:抉择 报怨:抱怨 爆光:曝光 成积:成绩 疲备:疲惫 寂莫:寂寞 冷莫:冷漠
    羡幕:羡慕 崇敞:崇尚 糟塌:糟蹋 蓝球:篮球 璀灿:璀璨 绚栏:绚烂 弛骋:驰骋 奔弛:奔驰 萎糜:萎靡 憧景:憧憬""".split()
)
_MISWRITTEN = re.compile("|".join(_MEANT))
_RIGHT = re.compile("(?:不能|难以|无法|不可|情难|不)自已")
REACH = 6


def miswritten_words(text: str) -> Iterator[Mistake]:
    """Only where the characters do not belong to the words on either side, as 着名 does in 写着名字."""
    for found in _MISWRITTEN.finditer(text):
        before, after = (
            text[max(0, found.start() - REACH) : found.start()],
            text[found.end() : found.end() + REACH],
        )
        ends = {0, *accumulate(map(len, CHINESE.segmenter.cut(before + found[0] + after, False)))}
        if {len(before), len(before + found[0])} <= ends and not _RIGHT.search(before + found[0]):
            yield Mistake(*found.span(), "character", "", _MEANT[found[0]])
