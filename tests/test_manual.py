"""Every relative link in the README and the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives to the headings, which it numbers if they repeat."""
    counts = Counter()
    for opening, heading in pairwise(parsed(page)):
        if opening.type == "heading_open":
            text = "".join(piece.content for piece in heading.children)
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{counts[name]}" if counts[name] else name
            counts[name] += 1


def links(page):
    pieces = [piece for token in parsed(page) for piece in token.children or []]
    return [link for piece in pieces if (link := piece.attrGet("href") or piece.attrGet("src"))]


def resolves(link, page):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    return target.exists() and (not address.fragment or unquote(address.fragment) in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not resolves(link, page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("## What `eps` knows\n\n```sh\n# a comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n\n[a](#top) [b](other.md#what-eps-knows) [c](https://example.org/#x) `[Si](C)`\n\n"
        "| Broken |\n|---|\n| [d](#bottom) [e](gone.md) [f](other.md#a-comment) ![g](gone.png) |\n"
    )
    assert broken_links(page) == ["#bottom", "gone.md", "other.md#a-comment", "gone.png"]
