"""Learning platforms' downloads and gradebooks."""
