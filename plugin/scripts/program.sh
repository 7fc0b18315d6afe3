# Sets $program to the installed agentctx, or to nothing. The caller has set $plugin to our folder.

claude_folder=${CLAUDE_CONFIG_DIR:-$HOME/.claude}

# A desktop app may lack ~/.local/bin on its PATH. A relative folder could be in an untrusted clone.
find_program() (
    IFS=:
    set -f
    for folder in $PATH "$HOME/.local/bin"; do
        case $folder in /*) ;; *) continue ;; esac
        if [ -f "$folder/agentctx" ] && [ -x "$folder/agentctx" ] && [ ! -d "$folder/../.claude-plugin" ]; then
            printf %s "$folder/agentctx"
            return
        fi
    done
)

# The marketplace is the program's own repository, so there may be a copy to install from.
how_to_install() {
    source="PATH-OR-GIT-URL-OF-AGENTCTX"
    for folder in "$claude_folder/plugins/marketplaces/agentctx" "${plugin%/*}"; do
        [ ! -d "$folder/agentctx/cli" ] || source="'$(printf %s "$folder" | sed "s/'/'\\\\''/g")'"
    done
    printf %s "The agentctx plugin needs the agentctx program. Install it with: uv tool install $source" \
        " (or pipx install; agentctx on PyPI is an unrelated project). Then start a new session."
}

program=$(find_program)
