"""Reading less: the smart readers, routing and handoffs."""
