"""What is wrong with an essay: screening for copying, gibberish and topic."""
