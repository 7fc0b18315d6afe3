"""An audit as a document. Text from transcripts stays text in each format."""
