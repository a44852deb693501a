"""Selects and runs the tests of each tier. docs/testing.md describes the tiers."""
