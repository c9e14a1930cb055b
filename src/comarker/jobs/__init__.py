"""Whole tasks, from files to files, for the command line and for Python."""
