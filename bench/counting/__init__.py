"""What `bench/count` counts in the GPU simulators, and how it prints that."""
