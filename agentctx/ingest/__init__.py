"""From transcripts on disk to rows in the store."""
