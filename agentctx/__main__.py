from agentctx.cli.main import program

program()
