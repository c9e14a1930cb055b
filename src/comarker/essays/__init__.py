"""Measuring and scoring essays. Nothing here opens a user's file."""
