"""Runs tfaot as a user does, and holds its artifacts to TensorFlow. Start at `harness.table`."""
