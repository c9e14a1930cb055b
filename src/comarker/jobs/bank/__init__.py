"""The one bank pipeline."""
