"""Generated transcripts, for `--demo`."""
