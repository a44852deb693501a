"""Single ops, each timed beside TensorFlow."""
