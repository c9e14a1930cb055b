"""Spelling, grammar and punctuation mistakes, each with its place in the text and a suggestion."""

from comarker.essays.feedback.proofreading.mistakes import Mistake
from comarker.essays.feedback.proofreading.proofreader import Proof, proofread

__all__ = ["Mistake", "Proof", "proofread"]
