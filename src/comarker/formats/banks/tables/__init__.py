"""Banks with a question to a row or an object: CSV, workbooks and JSON."""
