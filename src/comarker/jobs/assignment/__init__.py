"""The one essay pipeline."""
