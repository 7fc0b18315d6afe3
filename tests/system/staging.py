"""Fills a stage: a folder with agentctx, the scenarios and the real agents, for `sandbox`."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.install.user import hand_over
from tests.support.packages import make_venv

HERE = Path(__file__).resolve().parent
AGENTS = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3"]
MORE_AGENTS = ["@google/gemini-cli@0.72.0", "opencode-ai@1.19.5"]  # These go into `more`.
FURTHER_AGENTS = [  # These go into `further`, with the Node.js that they need.
    *("@github/copilot@1.0.102", "@earendil-works/pi-coding-agent@1.10.0", "@kilocode/cli@7.7.7"),
    *("@qwen-code/qwen-code@0.24.4", "cline@3.0.76", "@moonshot-ai/kimi-code@2.1.0", "node@22"),
]


def fill(folder):
    folder.chmod(0o755)
    make_venv(folder / "venv", HERE.parents[1])
    hand_over(folder / "venv")  # So that the user can keep the bytecode of what it imports.
    shutil.copytree(HERE / "scenarios", folder, dirs_exist_ok=True)
    shutil.copy(HERE / "sandbox", folder)
    for part in (".claude-plugin", "plugin"):
        shutil.copytree(HERE.parents[1] / part, folder / "market" / part, dirs_exist_ok=True)
    shutil.copy(HERE.parent / "support/transcripts.py", folder)


def install(folder, *packages):
    flags = ["--no-audit", "--no-fund", "--prefer-offline", "--prefix", folder]
    subprocess.run(["npm", "install", *flags, *packages], check=True)


if __name__ == "__main__":
    (stage := Path(sys.argv[1])).mkdir(exist_ok=True)
    fill(stage)
    install(stage, *AGENTS)
    install(stage / "more", *MORE_AGENTS)
    install(stage / "further", *FURTHER_AGENTS)
