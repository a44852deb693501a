"""Random graphs, held to TensorFlow. `tools/python -m differential --help` says how to run them."""
