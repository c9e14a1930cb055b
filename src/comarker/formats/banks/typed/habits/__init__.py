"""The ways in which a document departs from `1.`, `A.` and `Answer:`, and how each is spelt plainly."""
