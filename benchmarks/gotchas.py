"""Lists the gotchas that a home's sessions teach, for a reader to judge.

    python benchmarks/gotchas.py HOME...

The homes are only read.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import Scorecard, environment

from agentctx.audit.learning import corrections, lessons
from agentctx.core.caller import Caller
from agentctx.core.folders import Folders
from agentctx.operations import base
from agentctx.store import queries, timelines


def proposals(home):
    caller, cases = Caller(str(home), str(home), environment(home)), defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as name,
        base.opened(caller, Folders(*[Path(name)] * 3)) as opened,
    ):
        opened.catch_up()
        for session in queries.sessions(opened.db, queries.Scope()):
            for thread in timelines.load(opened.db, session.id):
                found = corrections.find_corrections(thread)
                cases[session.project] += [(session.native, each) for each in found]
    return [each.gotcha for own in cases.values() for each in lessons.find_lessons(own, str(home))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("homes", nargs="+", type=lambda text: Path(text).resolve())
    card = Scorecard()
    for home in parser.parse_args().homes:
        found = proposals(home)
        said = "; ".join(f"{each['text']} ({each['sessions']} sessions)" for each in found)
        card.add(f"proposals on {home.name}", len(found), "", None, said)


if __name__ == "__main__":
    main()
