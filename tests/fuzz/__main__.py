"""`python -m tests.fuzz TARGET -max_total_time=300` fuzzes one parser. The flags are libFuzzer's.

An input that fails is written to tests/fuzz/finds/TARGET/, where the tests replay it from then on.
"""

import ctypes
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

from tests.fuzz.targets import FINDS, NAMES


def main():
    if sys.argv[1:2] == [] or sys.argv[1] not in NAMES:
        sys.exit(f"Name one of: {', '.join(NAMES)}")
    name, flags = sys.argv[1], sys.argv[2:]
    with tempfile.TemporaryDirectory(prefix="agentctx-fuzz-") as scratch:
        os.environ.clear()
        os.environ.update(HOME=scratch, TMPDIR=scratch, PATH=os.defpath, AGENTCTX_OFFLINE="1")
        tempfile.tempdir = scratch
        with atheris.instrument_imports(include=["agentctx"]):
            target = import_module(f"tests.fuzz.targets.{name}")
        (corpus := Path(scratch, "corpus")).mkdir()
        for number, seed in enumerate(target.seeds()):
            (corpus / str(number)).write_bytes(seed)
        (FINDS / name).mkdir(parents=True, exist_ok=True)
        limits = ["-timeout=10", "-rss_limit_mb=1000", f"-artifact_prefix={FINDS / name}/"]
        # libFuzzer ends its process without unwinding, which would leave the folder behind.
        if child := os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        atheris.Setup([name, *limits, *flags, str(corpus)], target.check)
        try:
            atheris.Fuzz()
        except SystemExit as end:
            ctypes.CDLL(None).exit(end.code or 0)  # libFuzzer saves the input in C's `atexit`.


main()
