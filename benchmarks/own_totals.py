"""`sources --check` and `sources --sample` on a whole home, which is only read.

    python -m benchmarks.own_totals HOME

It fails on a false alarm, on a sample that counts otherwise, and on a word that survives in it.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from tests.ingest.test_sample import assert_nothing_of, sampled, text_of, work
from tests.support.home import Home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path)
    original = parser.parse_args().home.resolve()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)
        for each in original.glob(".[a-z]*/"):
            shutil.copytree(each, home.path / each.name)
        files = [file for file in home.path.rglob("*") if file.is_file()]
        home.totals()
        started = time.process_time()
        checked = home.run("check_sources")
        compared = sum(agent["compared"] for agent in checked["agents"])
        print(f"{compared} threads checked, in {time.process_time() - started:.1f} s")
        assert checked["ok"], checked["differences"]
        started = time.process_time()
        other, text = sampled(home)
        print(f"{len(text) / 1e6:.0f} MB of sample, in {time.process_time() - started:.0f} s")
        assert_nothing_of("\n".join(f"{file.name}\n{text_of(file)}" for file in files), text)
        assert work(other) == work(home)
        print("It counts the same, and no word survives")


if __name__ == "__main__":
    main()
