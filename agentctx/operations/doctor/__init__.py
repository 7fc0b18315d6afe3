"""`agentctx doctor`. It is no ordinary operation, as it must work without settings or a store."""
