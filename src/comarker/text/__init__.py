"""Languages, tokens, TF-IDF, and the encoder with its cache."""
