"""What a teacher would notice in any essay before marking it: its length, and a call for help."""

from comarker.essays.care.length import WordLimit, count_words
from comarker.essays.care.welfare import WELFARE, welfare_finding

__all__ = ["WELFARE", "WordLimit", "count_words", "welfare_finding"]
