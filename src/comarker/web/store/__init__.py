"""What the app remembers."""
