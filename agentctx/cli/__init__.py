"""Parse arguments, call an operation, render. A file per verb."""
