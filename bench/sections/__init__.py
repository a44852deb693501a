"""The parts of the benchmark. Each prints its figures beside their targets, as Markdown."""
