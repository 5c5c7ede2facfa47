# REQUIRES: chromium
# RUN: rm -rf %t && mkdir %t && %python %s %t
"""Pages are legible and answer the pointer. Screenshots are left in the folder."""

import json
import sys
from pathlib import Path

from browser import Browser, open_browser
from layout_tool import ask, run

FOLDER = Path(sys.argv[1])
MMA = (
    "#tile.nvidia_mma<{{versionMajor = 2, versionMinor = 0, warpsPerCTA = {}, "
    "instrShape = [16, 8]}}>"
)

# The least contrast of a label with its block, the least room beside a label,
# and whether each block has a label and a border.
MEASURE = """(() => {
  const light = (colour) => colour.match(/\\d+/g).slice(0, 3)
    .map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const blocks = [...document.querySelectorAll("rect:not(.cursor)")];
  let contrast = 21, room = 1000;
  for (const block of blocks.filter((_, i) => i % 7 == 0)) {
    const label = block.nextElementSibling;
    const [a, b] = [block, label].map((e) => light(getComputedStyle(e).fill));
    contrast = Math.min(contrast, Math.max(a / b, b / a));
    room = Math.min(room, block.width.baseVal.value - label.getBBox().width);
  }
  return [contrast, room, blocks.every((e) => e.nextElementSibling.textContent) &&
    getComputedStyle(blocks[0]).stroke != "none"];
})()"""


def point_at(browser: Browser, row: int, column: int) -> list[str]:
    x, y = browser.evaluate(f"""(() => {{
      const svg = document.querySelector("svg"), box = svg.getBoundingClientRect();
      const p = JSON.parse(svg.dataset.picture);
      return [box.left + p.left + ({column} + 0.5) * p.width,
              box.top + p.top + ({row} + 0.5) * p.height];
    }})()""")
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
    return list(browser.evaluate("pointed.hidden ? '' : pointed.innerText").split("\n"))


def check_layout(browser: Browser, shape: str, *layouts: str) -> None:
    arguments = ["show", *layouts, "--shape", shape]
    page = FOLDER / f"{shape}.html"
    run(*arguments, "--format", "html", "-o", page)
    browser.load(page)
    answer = ask(*arguments, "--element", "9,11")
    threads = ", ".join(str(holder["thread"]) for holder in answer["holders"])
    assert point_at(browser, 9, 11) == [
        "element (9, 11)",
        f"thread {threads}",
        f"register {answer['holders'][0]['register']}",
        f"offset {answer['offset']}",
        f"byte address {answer['byte_address']}",
        f"bank {answer['bank']}",
    ]
    papers = set()
    for theme in ["light", "dark"]:
        browser.set_theme(theme)
        contrast, room, is_labelled = browser.evaluate(MEASURE)
        assert contrast >= 4.5 and room >= 0 and is_labelled, (theme, contrast, room)
        papers.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
        browser.save_screenshot(FOLDER / f"{shape}-{theme}.png")
    assert len(papers) == 2

    browser.evaluate("document.querySelector('svg').focus()")
    browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowDown")
    assert browser.evaluate("pointed.innerText").startswith("element (10, 11)")


def check_text_stays_text(browser: Browser) -> None:
    name = "</td></script><b id='x'>a &amp; \"b\"</b>"
    access = {"id": name, "instr": "ld.shared", "bytes": 4, "shared": [0] * 32}
    page = FOLDER / "names.html"
    run("wavefronts", "-", "--format", "html", "-o", page, stdin=json.dumps(access))
    browser.load(page)
    assert browser.evaluate("document.querySelector('td').textContent") == name
    assert browser.evaluate("document.querySelectorAll('b').length") == 0


with open_browser() as browser:
    check_layout(browser, "16x16", MMA.format([2, 1]), "Sw<1,3,3> o (8,16):(16,1)")
    check_layout(browser, "256x128", MMA.format([4, 2]), "Sw<3,3,3> o (8,64):(64,1)")
    check_text_stays_text(browser)
