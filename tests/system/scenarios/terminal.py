"""A real agent's own interface, in tmux: typing into it, and reading its screen."""

import json
import shlex
import subprocess
import time

from steps import HOME


class Terminal:
    def __init__(self, lab, *more):
        self._env = lab.env | {"TERM": "xterm-256color"}
        program, *_ = command = lab.agent.command("", None, lab.model_name)
        unasked = [word for word in command[1:] if word.startswith(("--dangerously", "--yolo"))]
        if lab.agent.key == "claude":
            _skip_the_welcome(lab)
        started = shlex.join([str(program), *more, "--model", lab.model_name, *unasked])
        size = "-x", "160", "-y", "100"
        self._name = self._tmux("new-session", "-dP", *size, "-c", lab.project, started).strip()

    def screen(self):
        lines = self._tmux("capture-pane", "-p", "-t", self._name).splitlines()
        return "\n".join(line.rstrip() for line in lines if line.strip())

    def wait(self, condition):
        """Wait for a function to be true, or for a text to be shown. Return the screen."""
        deadline = time.monotonic() + 150
        while not (condition() if callable(condition) else condition in self.screen()):
            assert time.monotonic() < deadline, f"{condition}\n{self.screen()}"
            time.sleep(0.2)
        return self.screen()

    def press(self, *keys):
        self._tmux("send-keys", "-t", self._name, *keys)

    def enter(self, text):
        before = self.screen().count(text)
        self.press("-l", text)
        self.wait(lambda: self.screen().count(text) > before)
        time.sleep(0.5)  # An Enter that comes at once counts as part of a paste.
        self.press("Enter")

    def _tmux(self, *args):
        done = subprocess.run(["tmux", "-u", *args], env=self._env, capture_output=True, text=True)
        return done.stdout


def _skip_the_welcome(lab):
    known = json.loads((HOME / ".claude.json").read_text())
    known |= {"hasCompletedOnboarding": True, "bypassPermissionsModeAccepted": True}
    known["customApiKeyResponses"] = {"approved": ["dummy"], "rejected": []}
    lab.write(
        ".claude.json", known | {"projects": {str(lab.project): {"hasTrustDialogAccepted": True}}}
    )
