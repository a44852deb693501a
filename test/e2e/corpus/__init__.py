"""Tests on the corpus of trained models, which is kept outside this repository."""
