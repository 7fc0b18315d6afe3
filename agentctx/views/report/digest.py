"""The digest: twenty seconds of reading, as Markdown, as HTML and as a notification."""

from collections.abc import Iterator

from agentctx.core import digest_phrases as wording
from agentctx.core import fix_phrases, phrases
from agentctx.core.formats import plural
from agentctx.core.phrases import Plain
from agentctx.core.text import safe
from agentctx.views.render import markup
from agentctx.views.render.markup import Html, tag
from agentctx.views.report import html, markdown

ALIGN = "<>>>"


def as_markdown(digest: Plain) -> str:
    blocks = [f"# {wording.title(digest)}"]
    for heading, text, steps in (lead := list(_lead(digest))):
        blocks += [f"## {markdown.escape(heading)}", markdown.escape(text)]
        blocks += [f"{label}:\n\n    {safe(command)}" for label, command in steps]
    blocks += ["## Spend" if lead else "", markdown.escape(wording.trend(digest))]
    if digest["projects"]:
        blocks.append(markdown.table(wording.PROJECT_COLUMNS, wording.project_rows(digest), ALIGN))
    for finding in digest["findings"][:1]:
        blocks += [f"## {markdown.escape(wording.best_fix(finding))}", markdown.advice(finding)]
    if problems := wording.context_problems(digest):
        blocks += [f"## {wording.CONTEXTS}", "\n".join(f"- {markdown.prose(p)}" for p in problems)]
    blocks.append(markdown.escape(" ".join(phrases.audit_caveats(digest))))
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_html(digest: Plain) -> str:
    return markup.page(wording.title(digest), _sections(digest))


def as_notification(digest: Plain) -> tuple[str, str]:
    lines = [f"{fix_phrases.verdict(each)} (observational)" for each in digest["follow_ups"][:1]]
    if offer := digest["next_fix"]:
        lines += [fix_phrases.next_best(offer), wording.trend(digest)]
    else:
        lines += [wording.trend(digest), *map(wording.best_fix, digest["findings"][:1])]
    if problems := wording.context_problems(digest):
        lines.append(f"{wording.CONTEXTS}: {plural(len(problems), 'project')}.")
    return "agentctx: your token digest", "\n".join([*lines, "More: agentctx digest"])


def _lead(digest: Plain) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Verdicts, then the next best fix: each a heading, a paragraph and labelled commands."""
    for each in digest["follow_ups"]:
        text = f"{fix_phrases.figures(each)} {fix_phrases.OBSERVATIONAL}"
        yield fix_phrases.verdict(each), text, fix_phrases.next_steps(each)
    if offer := digest["next_fix"]:
        command = fix_phrases.command("apply", offer, anywhere=True)
        yield fix_phrases.next_best(offer), offer["evidence"], [("To apply it", command)]


def _sections(digest: Plain) -> Iterator[Html]:
    yield tag("header", tag("h1", wording.title(digest)), tag("p", wording.trend(digest)))
    for heading, text, steps in _lead(digest):
        commands = (tag("p", f"{label}: ", tag("code", command)) for label, command in steps)
        yield html.section(heading, "", tag("p", text), *commands)
    if digest["projects"]:
        yield markup.table(wording.PROJECT_COLUMNS, wording.project_rows(digest), ALIGN)
    for finding in digest["findings"][:1]:
        advice = tag("ol", html.advice(finding), class_="findings")
        yield html.section("The most valuable fix", "", advice)
    if problems := wording.context_problems(digest):
        yield html.section(wording.CONTEXTS, "", tag("ul", *(tag("li", each) for each in problems)))
    yield tag("footer", " ".join(phrases.audit_caveats(digest)))
