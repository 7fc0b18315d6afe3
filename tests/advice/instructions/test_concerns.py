"""Which sections are about particular files, and what in them has to stay."""

import pytest

from agentctx.advice.instructions.concerns import concern_of
from agentctx.advice.instructions.paths import Tree
from agentctx.advice.instructions.sections import parsed
from tests.advice.instructions.shop import FILES, facts


def judged(title, body=""):
    document = parsed(f"# Guidelines for git users\n\n## {title}\n\n{facts('thing')}\n{body}")
    concern = concern_of(document, document.sections[1], Tree(FILES))
    return concern, "".join(document.lines[number] for number in concern.kept).strip()


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Billing", "billing/"),
        ("Money (`billing/`)", "billing/"),
        ("Code style in `billing/`", "billing/"),
        ("`mail/send.py`", "mail/send.py"),
    ],
)
def test_a_section_about_some_files_can_move(title, subject):
    assert judged(title)[0] == ((subject,), None, ())


def test_a_text_that_dwells_on_one_folder_is_about_it():
    document = parsed("## Money\nIt is in billing/tax.py, `refunds.py` and [it](billing/plans.py).")
    assert concern_of(document, document.sections[0], Tree(FILES)) == (("billing/",), None, ())


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Testing", "One example is `billing/tax.py`."),
        ("Code style (`lint.toml`)", ""),
        ("Tabs and spaces (see `lint.toml`)", ""),
        ("Commit messages (`lint.toml`)", ""),
        ("Logging (`mail/`)", ""),
        ("Pages (`web/`)", ""),  # Most of the repository.
        ("Shipping (`gone/`)", ""),
        ("Security of `billing/`", ""),
        ("Never touch `billing/`", ""),
        ("`mail/send.py`", "Do not run it."),
        ("Billing", "- Always round down before you add the next amount to the total.\n" * 50),
        ("Billing", "<important>\n\nAmounts are final.\n\n</important>"),
        ("Billing", "Die Beträge dürfen nie geändert werden, außer für Rückläufe.\n" * 20),
    ],
    ids=lambda text: text[:20],
)
def test_general_policy_stays(title, body):
    assert judged(title, body)[0].verdict in ("general", "rule", "language")


@pytest.mark.parametrize(
    "order",
    [
        "Always answer in English.",
        "The tables are generated, so do not edit them.",
        "Use the ledger's clock instead of the system's.",
        "Run the checks before you commit.",
        "Never do any of these:\n\n1. Drop a table.\n2. Skip a migration.",
        "**IMPORTANT**\n\nAmounts are final.",
        "### Warnings\n\nAmounts are final.\n\nSo are dates.",
        "### Commit subjects\n\nThey are short.",
        "### Old plans\n\nAlways use floats.",
    ],
)
def test_an_order_stays_when_the_text_around_it_moves(order):
    concern, kept = judged("Billing", f"Amounts are whole.\n\n{order}\n\n### More\n\nIt is fast.\n")
    assert (concern.verdict, kept.split()) == (None, order.split())


def test_only_real_headings_divide_a_file():
    text = (
        "---\ntitle: x\n---\n# A\n```sh\n# no\n```\n~~~\n## no\n~~~\n\n    # no\n\nB\n-\n> # no\n"
    )
    assert [each.title for each in parsed(text).sections] == ["", "A", "B"]
