"""The referee's runs, and what goes with them."""
