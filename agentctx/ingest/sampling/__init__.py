"""Copies transcripts with their counts and their shape, and with nothing of their user's.

Everything is replaced unless a rule says that it belongs to the format. `vocabulary.py` has the
words that do, `records.py` and `commands.py` the rules, and `files.py` lays the copies out.
"""
