"""How essays get into a class that is kept: whose each one is, and all that each student has handed in."""
