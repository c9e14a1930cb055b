"""CSV, workbooks and JSON Lines."""
