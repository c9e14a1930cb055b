"""The scripts that fit the built-in models. docs/model-card.md gives each command."""
