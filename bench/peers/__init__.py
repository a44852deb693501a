"""The engines that tfaot is timed against.

`worker`, `load`, `convert` and the ports run in the peers' own virtual environment.
"""
