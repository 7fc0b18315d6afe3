"""The audit as a document, with the charts, the style sheet and the script of its HTML form."""
