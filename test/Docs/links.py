# RUN: %python %s
"""Every link and anchor leads somewhere, and nothing under docs/ is left out."""

import re
import sys

from manual import ROOT, Page, get_pages


def get_anchors(path):
    """What GitHub makes of the page's headings."""
    anchors = []
    for heading in re.findall(r"(?m)^#+ (.*)", Page.read(path).prose):
        title = re.sub(r"\]\(.*?\)", "", heading).strip().lower()
        first = anchor = re.sub(r"[^\w -]", "", title).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{first}-{repeats}"
        anchors.append(anchor)
    return anchors


complaints = []
targets = {}
for page in get_pages():
    for link in page.get_links():
        if link.startswith("https://"):
            continue
        name, _, anchor = link.partition("#")
        target = (page.path.parent / name).resolve() if name else page.path
        targets.setdefault(target, set()).add(str(page))
        if not target.exists() or not target.is_relative_to(ROOT):
            complaints.append(f"{page}: there is no {name}")
        elif anchor and anchor not in get_anchors(target):
            complaints.append(f"{page}: there is no heading for {link}")

for file in sorted((ROOT / "docs").rglob("*.*")):
    name = file.relative_to(ROOT)
    if file.suffix == ".md" and "README.md" not in targets.get(file, ()):
        complaints.append(f"README.md does not list {name}")
    elif file not in targets:
        complaints.append(f"no page shows {name}")
sys.exit("\n".join(complaints) or None)
