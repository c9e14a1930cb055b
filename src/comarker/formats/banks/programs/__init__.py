"""The formats of quiz programs, which have rules of their own."""
