"""The parts of a question, as any format may spell them: options, keys, kinds, marks and subjects."""
