"""Each operation's name, parameters and result. A file for each area; standard library only.

Parameters are NamedTuples and results are TypedDicts, so a result is its own JSON, and mypy checks
a field from the store to the screen. Every command imports its area, so the files are kept small.
"""
