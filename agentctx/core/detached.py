"""Runs the named module in a process that its starter need neither wait for nor collect."""

import os
import runpy
import sys

if __name__ == "__main__" and not os.fork():
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
