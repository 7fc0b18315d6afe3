"""How results look on a terminal. Imported only when one is shown."""
