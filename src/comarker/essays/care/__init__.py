"""What a teacher would notice in any essay before marking it: its length, and a call for help."""

from comarker.essays.care.length import WordLimit, count_words

__all__ = ["WordLimit", "count_words"]
