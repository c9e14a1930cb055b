"""Whether essays, or passages of them, are off topic."""
