"""Work on many texts, in chunks: in this process, on this computer's cores, or on a cluster."""
