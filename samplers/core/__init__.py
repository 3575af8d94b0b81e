"""What every kernel is built from: compiling, batches, the recorder, tests and adaptation."""
