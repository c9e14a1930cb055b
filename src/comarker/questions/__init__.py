"""Finding the questions that are the same, and those that only look it."""
