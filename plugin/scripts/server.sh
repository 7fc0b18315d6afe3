# The plugin's MCP server.
plugin=${0%/scripts/*}
. "$plugin/scripts/program.sh"
[ -z "$program" ] || "$program" mcp --plugin

# Input is left only if the program is missing, too old, or connected already. A server without
# tools then answers, as Claude Code would report one that exits as broken.
while IFS= read -r line; do
    id=$(printf %s "$line" | sed -nE 's/.*"id": ?([0-9]+|"[^"]*").*/\1/p')
    case $line in
    *'"initialize"'*)
        answer='"result":{"protocolVersion":"2025-06-18","capabilities":{},'
        answer=$answer'"serverInfo":{"name":"agentctx","version":"0"}}'
        ;;
    *'"ping"'*) answer='"result":{}' ;;
    *) answer='"error":{"code":-32601,"message":"This server has no tools."}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done
