"""The status line's figures without loading the store, which takes ten starts of Python.

The store's figures are kept for the rest of the quarter hour, and ordinary replies are added to
them. Anything else sends the question back to the store. Only the standard library is imported.
"""
