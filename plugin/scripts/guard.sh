# guard.sh EVENT PROCESS: the guard's hook. It always succeeds, as exit code 2 would block a prompt.
plugin=${0%/scripts/*}
. "$plugin/scripts/program.sh"

config=$HOME/.config
[ ! -d "$HOME/Library/Application Support/agentctx" ] || config="$HOME/Library/Application Support"
settings=${XDG_CONFIG_HOME:-$config}/agentctx/settings.toml

is_wanted() {
    # `agentctx connect claude --guard` has added the same hooks.
    ! grep -qs ' hook guard claude ' "$claude_folder/settings.json" || return 1
    # Tool calls matter only to a budget that stops. The settings may be UTF-16.
    case $1 in *ToolUse) tr -d '\0' 2>/dev/null <"$settings" | grep -q stop ;; esac
}

if ! is_wanted "$1"; then
    :
elif [ -n "$program" ]; then
    "$program" hook guard claude "$settings" "$2" 2>/dev/null
elif [ "$1" = SessionStart ]; then
    printf '{"systemMessage": "%s"}\n' "$(how_to_install | sed 's/[\\"]/\\&/g')"
fi
cat >/dev/null # Claude Code may complain if nothing reads the event.
