"""From features and marks to scores."""
