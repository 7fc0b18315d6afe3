"""Installing Python packages for a test. Call these from a fixture of the session, which is made
before `home` clears the settings of the package index."""

import ast
import os
import subprocess
import sys

from uv import find_uv_bin

_PREFIXES = "PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"


def registry_settings():
    """How this machine reaches its package index, as variables. Nothing else is passed on."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    found = {}
    for key, _, value in (line.partition("=") for line in listed.splitlines()):
        if (name := key.rpartition(".")[2]) in ("index-url", "cert", "proxy", "trusted-host"):
            found["PIP_" + name.upper().replace("-", "_")] = ast.literal_eval(value)
    if "PIP_INDEX_URL" in found:
        found["UV_DEFAULT_INDEX"] = found["PIP_INDEX_URL"]
    if "PIP_CERT" in found:
        found["SSL_CERT_FILE"] = found["PIP_CERT"]
    return found | {k: v for k, v in os.environ.items() if k.upper().startswith(_PREFIXES)}


def make_venv(folder, *requirements, python="/usr/bin/python3"):
    """Make a virtualenv with these packages. uv takes a tenth of pip's time."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    uv = [find_uv_bin(), "pip", "install", "--quiet", "--no-cache", "--python", folder]
    subprocess.run([*uv, *requirements], env=os.environ | registry_settings(), check=True)
