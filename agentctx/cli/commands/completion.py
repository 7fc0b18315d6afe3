"""`agentctx completion`"""

import os
from typing import Annotated, Literal

from agentctx.cli.fast_parser import Argument, Option
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.core.text import safe

# bash splits words at = and :, so the line is split again here. It must run in macOS's bash 3.
BASH = r"""_agentctx() {
    local words kind word
    read -a words <<< "${COMP_LINE:0:COMP_POINT}_"
    word=${words[${#words[@]}-1]}
    words[${#words[@]}-1]=${word%_}
    COMPREPLY=()
    {
        read -r kind
        while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done
    } < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
    case $kind in
        files) compopt -o default 2>/dev/null ;;
        folders) compopt -o dirnames 2>/dev/null ;;
    esac
    return 0
}
if type compopt >/dev/null 2>&1; then
    complete -F _agentctx agentctx
else
    complete -o default -F _agentctx agentctx
fi
"""
ZSH = r"""#compdef agentctx
_agentctx() {
    local -a lines offers
    lines=("${(@f)$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
    [[ $PREFIX == --*=* ]] && compset -P 1 '*='
    case $lines[1] in
        files) _files ;;
        folders) _files -/ ;;
        *)
            offers=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
            _describe agentctx offers ;;
    esac
}
if [[ $funcstack[1] == _agentctx ]]; then
    _agentctx "$@"
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
    compdef _agentctx agentctx
fi
"""
FISH = r"""function __agentctx_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l lines (agentctx __complete $words[2..] "$typed" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$typed"; or echo)
    set -l value (string replace -r -- '^--[^=]*=' '' "$typed")
    switch "$lines[1]"
        case files
            set lines files (__fish_complete_path "$value")
        case folders
            set lines folders (__fish_complete_directories "$value")
    end
    string join \n -- "$flag"$lines[2..]
end
complete -c agentctx -e
complete -c agentctx -f -a '(__agentctx_complete)'
"""
SCRIPTS = {"bash": BASH, "zsh": ZSH, "fish": FISH}


def completion(
    shell: Annotated[
        Literal["bash", "zsh", "fish"] | None,
        Argument(metavar="[SHELL]", help="bash, zsh or fish; by default that of $SHELL."),
    ] = None,
    install: Annotated[
        bool, Option("--install", help="Add one line that loads it to the shell's own file.")
    ] = False,
) -> None:
    """Print the script that completes commands in your shell."""
    name = shell or os.path.basename(os.environ.get("SHELL", ""))
    if name not in SCRIPTS:
        raise UsageError("Name your shell: `agentctx completion bash`, zsh or fish.")
    if install:
        _install(name)
    else:
        print(SCRIPTS[name], end="")


def _install(shell: str) -> None:
    from pathlib import Path

    from agentctx.core.files import write_atomically

    asking = caller.current()
    file = {
        "bash": Path(asking.home, ".bashrc"),
        "zsh": Path(os.environ.get("ZDOTDIR") or asking.home, ".zshrc"),
        "fish": Path(asking.location("XDG_CONFIG_HOME"), "fish/completions/agentctx.fish"),
    }[shell]
    load = f'eval "$(agentctx completion {shell})"'
    if shell == "fish":
        load = "agentctx completion fish | source"
    line = f"command -v agentctx >/dev/null && {load}"
    old = file.read_bytes() if file.exists() else b""
    if load.encode() not in old:
        gap = b"\n" if old and not old.endswith(b"\n") else b""
        write_atomically(file, old + gap + f"{line}\n".encode())
    print(safe(f"New shells will complete agentctx. To undo that, remove this from {file}:"))
    print(f"  {line}")
