"""The audit as a document, and as a page to explore, whose scripts and styles are in `page/`."""
