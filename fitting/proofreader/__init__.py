"""Fitting the error taggers, the spelling chooser and the tables that they use."""
