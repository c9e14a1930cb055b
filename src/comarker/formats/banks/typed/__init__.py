"""Banks that people type, in text, Word or Markdown, whose layout must be inferred."""
