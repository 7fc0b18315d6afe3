"""What a search asks for, and which files its globs and types select, as they do for ripgrep."""

import re
from typing import NamedTuple

from agentctx.api.readers import HITS, SearchOutput
from agentctx.core import globs
from agentctx.core.errors import UsageError

MOST_GLOBS = 200  # Once their braces are spelt out.

# The types that are more than their own ending.
_TYPES = {
    "c": "*.c *.h",
    "cpp c++": "*.cpp *.cc *.cxx *.C *.h *.hh *.hpp *.hxx *.H *.inl",
    "csharp": "*.cs",
    "css": "*.css *.scss",
    "docker": "*Dockerfile*",
    "elixir": "*.ex *.exs *.eex *.heex *.leex",
    "erlang": "*.erl *.hrl",
    "golang": "*.go",
    "haskell": "*.hs *.lhs",
    "html": "*.html *.htm *.ejs",
    "java": "*.java *.jsp *.properties",
    "js javascript": "*.js *.jsx *.cjs *.mjs *.vue",
    "kotlin": "*.kt *.kts",
    "make": "[Mm]akefile [Mm]akefile.am [Mm]akefile.in GNUmakefile *.mk *.mak",
    "md markdown": "*.md *.markdown *.mdx *.mdown *.mkdn",
    "perl": "*.pl *.pm *.t",
    "php": "*.php *.phtml",
    "protobuf": "*.proto",
    "py python": "*.py *.pyi",
    "ruby": "*.rb *.gemspec Gemfile Rakefile config.ru",
    "rust": "*.rs",
    "scala": "*.scala *.sbt",
    "sh shell bash": "*.sh *.bash *.zsh *.ksh .bashrc .zshrc .profile",
    "tf terraform": "*.tf *.tfvars",
    "toml": "*.toml Cargo.lock",
    "ts typescript": "*.ts *.tsx *.cts *.mts",
    "yaml yml": "*.yaml *.yml",
}
_OF_TYPE = {name: row.split() for names, row in _TYPES.items() for name in names.split()}
_BRACES = re.compile(r"\{([^{}]*)\}")


class Query(NamedTuple):
    pattern: str
    limit: int = HITS  # 0 is as many as one reply holds.
    glob: str = ""
    type: str = ""
    before: int = 0
    after: int = 0
    output: SearchOutput = "lines"
    below: str = ""  # The folder that is searched. A glob may start there, or at the root.

    def selected(self, paths: list[str]) -> list[str]:
        """Return the paths that have one of the types and pass the globs."""
        if types := re.findall(r"[^\s,]+", self.type.lower()):
            names = [
                glob for each in types for glob in _OF_TYPE.get(each, [f"*.{each.strip('.')}"])
            ]
            paths = [path for path in paths if any(globs.fits(glob, path) for glob in names)]
        given = _spelt_out(re.findall(r"(?:\{[^}]*\}|[^\s,])+", self.glob))
        wanted = [glob for glob in given if not glob.startswith("!")]
        # What rules a folder out rules out all that is in it.
        unwanted = [glob[1:].rstrip("/") for glob in given if glob.startswith("!")]
        unwanted += [f"{glob}/**" if "/" in glob else f"**/{glob}/**" for glob in unwanted]

        def fits(path: str, patterns: list[str]) -> bool:
            forms = {path, path.removeprefix(f"{self.below}/")}
            return any(globs.fits(glob, form) for glob in patterns for form in forms)

        return [
            path
            for path in paths
            if (not wanted or fits(path, wanted)) and not fits(path, unwanted)
        ]


def _spelt_out(waiting: list[str]) -> list[str]:
    """Return the globs with one for each choice in braces."""
    done: list[str] = []
    while waiting:
        if len(waiting) + len(done) > MOST_GLOBS:
            raise UsageError(f"The glob stands for over {MOST_GLOBS} patterns. Give fewer.")
        if found := _BRACES.search(glob := waiting.pop()):
            start, end = glob[: found.start()], glob[found.end() :]
            waiting += (start + choice.strip() + end for choice in found[1].split(","))
        else:
            done.append(glob)
    return done
