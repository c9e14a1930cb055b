"""A class's essays and its mark sheet."""
