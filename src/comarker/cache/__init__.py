"""What is kept on disk so that it need not be computed twice. All of it can be deleted at any time."""
