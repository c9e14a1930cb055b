"""Question banks: reading them, and writing them back without their duplicates."""

from comarker.formats.banks.bank import Bank, Problem, QuestionColumns
from comarker.formats.banks.reading import bank_digest, bank_paths, has_same_pictures, read_bank
from comarker.formats.banks.writing import check_cleanable, write_cleaned, write_merged

__all__ = [
    "Bank",
    "Problem",
    "QuestionColumns",
    "bank_digest",
    "bank_paths",
    "check_cleanable",
    "has_same_pictures",
    "read_bank",
    "write_cleaned",
    "write_merged",
]
