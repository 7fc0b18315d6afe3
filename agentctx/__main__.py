from agentctx.cli.main import main

main()
