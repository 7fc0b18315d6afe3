"""The manual holds together: links lead somewhere, and the index misses no page."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INDEX = ROOT / "docs/README.md"
PAGES = sorted(ROOT.glob("docs/**/*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page):
    """Yield the file and the anchor of each link to another part of the repository."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page.name, *link) for page in [*PAGES, *ROOT.glob("*.md")] for link in links(page)]
    assert len(found) > 100
    assert [link for link in found if not link[1].exists()] == []
    assert [link for link in found if link[2] and link[2] not in anchors(link[1])] == []


def test_the_index_lists_every_page():
    assert set(PAGES) - {path for path, _ in links(INDEX)} == {INDEX}


def test_every_page_that_the_program_names_exists():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("agentctx/**/*.py"))
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", source))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
