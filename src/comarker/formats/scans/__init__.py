"""Essays on paper: from photos and scanned PDFs to transcripts.

`pages` opens them, `seeing` finds and recognises the lines, `layout` and `heading` tell the essay from the rest of
the page, and `decoding` decides the words. Only `seeing`, `tracing` and `networks` need the extra `scans`.
"""
