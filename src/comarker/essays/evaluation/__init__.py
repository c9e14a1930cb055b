"""How well scores agree with marks."""
