"""What is said about an essay besides its score."""
