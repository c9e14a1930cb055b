"""Word, PDF, web pages and plain text."""
