"""Question banks: reading them, and writing them back without their duplicates."""

from comarker.formats.banks.bank import BankFile, Problem, QuestionColumns, Source
from comarker.formats.banks.reading import (
    bank_paths,
    has_same_pictures,
    load,
    read_bank,
    read_source,
)
from comarker.formats.banks.tables.row_questions import normalised, normalised_records
from comarker.formats.banks.writing import check_cleanable, cleaned_content, write_cleaned, write_merged

__all__ = [
    "BankFile",
    "Problem",
    "QuestionColumns",
    "Source",
    "bank_paths",
    "check_cleanable",
    "cleaned_content",
    "has_same_pictures",
    "load",
    "normalised",
    "normalised_records",
    "read_bank",
    "read_source",
    "write_cleaned",
    "write_merged",
]
