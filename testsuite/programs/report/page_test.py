# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""page_test.py FOLDER EXTENSION: uses the pages that page.exp has made, and holds them against its folded files."""
import collections
import json
import pathlib
import re
import sys

from browser import Browser, check

FOLDER, EXTENSION = pathlib.Path(sys.argv[1]), sys.argv[2]
HELPERS = r"""
window.byId = (id) => document.getElementById(id);
window.allFrames = () => [...byId("graph").children];
window.frameNamed = (name) => allFrames().find((node) => node.textContent === name);
window.isInView = (node) => { const { left, top, right, bottom, width } = node.getBoundingClientRect();
    return width > 0 && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 0.5; };
window.contrast = (node) => {
    const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((part) => part / 255)
        .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
        .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
    const { color, backgroundColor, opacity } = getComputedStyle(node);
    return opacity * light(backgroundColor) / light(color); };
"""


def stacks_in(name):
    """Each stack's functions, without marks, and its weight."""
    lines = (line.rsplit(" ", 1) for line in (FOLDER / f"{name}.folded").read_text().splitlines())
    return [([re.sub(r"( \(inexact\))?(_\[[ijk]\])?$", "", frame) for frame in stack.split(";")], int(weight))
            for stack, weight in lines]


def expected_boxes(stacks):
    """The share of each path from the root."""
    shares, total = collections.Counter(), sum(weight for _, weight in stacks)
    for frames, weight in stacks:
        for depth in range(len(frames)):
            shares[tuple(frames[:depth + 1])] += weight / total
    return shares


class Page(Browser):
    def show(self, name, view=""):
        self.open(f"file://{FOLDER}/{name}.{EXTENSION}#{view}")
        self.prepare()

    def prepare(self):
        self.value(HELPERS)
        self.settle()

    def text(self, name):
        return self.value(f"byId('{name}').textContent")

    def middle(self, node):
        return self.value(f"((box) => [box.x + box.width / 2, box.y + box.height / 2])({node}.getBoundingClientRect())")

    def click(self, node):
        self.drag(self.middle(node), self.middle(node))

    def share(self, name):
        return self.value(f"({frame(name)}?.getBoundingClientRect().width ?? 0) / byId('graph').clientWidth")

    def is_zoomed_to(self, name):
        return self.comes_true(f"{frame(name)}?.getBoundingClientRect().width > byId('graph').clientWidth - 1")

    def search(self, query):
        self.value("byId('search').select()")
        self.call("Input.insertText", text=query)

    def matches(self, text):
        return self.comes_true(f"byId('matched').textContent === {json.dumps(text)}")

    def draws(self, stacks):
        """Reads the boxes off the screen: each one's caller is the box that lies above it."""
        boxes = self.value("""allFrames().map((node) => [node.offsetTop, node.getBoundingClientRect().x,
            node.getBoundingClientRect().width, node.textContent]).sort((a, b) => a[0] - b[0])""")
        whole, placed, drawn = self.value("byId('graph').clientWidth"), [], {}
        for top, left, width, name in boxes:
            above = [path for t, l, w, path in placed if t == top - 18 and l < left + width / 2 < l + w]
            path = (*(above[0] if above else ()), re.sub(r" \((partly )?inexact\)$", "", name).replace(";", ":"))
            placed.append((top, left, width, path))
            drawn[path] = width / whole
        expected = {path: share for path, share in expected_boxes(stacks).items() if share * whole >= 2}
        return all(abs(drawn.pop(path, -1) - share) < 0.002 for path, share in expected.items()) and not drawn

    def rows(self):
        return self.value("[...byId('rows').children].map((row) => [...row.children].map((cell) => cell.textContent))")


def frame(name):
    return f"frameNamed({json.dumps(name)})"


def test_boxes(page):
    stacks = stacks_in("small")
    page.show("small")
    check("the boxes are the folded file's", page.draws(stacks))
    look = lambda name: page.value(f"((style) => style.backgroundColor + style.backgroundImage)(getComputedStyle({frame(name)}))")
    check("a guess is striped", "gradient" in look("parse (inexact)") and "gradient" not in look("parse"))
    check("each kind of frame has its colour",
          len({look(name) for name in ("parse", "tcp_send", "hot", "[incomplete: no unwind data]", "server")}) == 5)
    check("a hostile name stays text", page.value("window.hacked === undefined") and
          page.value("allFrames().some((node) => node.textContent.includes('<script>hacked=1</script>'))"))
    check("it says what lacks names", "Generated code lacks names" in page.text("hints"))
    page.click("byId('inverted')")
    check("inverted", page.draws([(frames[::-1], weight) for frames, weight in stacks]))
    check("and there a guess does not split a function", abs(page.share("parse (partly inexact)") - 0.4) < 0.002)
    page.click("byId('reset')")
    page.value("byId('process').focus()")
    page.press("ArrowDown")
    check("a choice of process", page.draws([stack for stack in stacks if stack[0][0] != "client"]))
    page.press("Tab", "ArrowDown", "ArrowDown")
    check("and of thread", page.draws([stack for stack in stacks if stack[0][0] == "worker"]))


def test_table(page):
    page.show("small")
    check("the table starts with the hottest", page.rows()[0] == ["40.00%", "60.00%", "parse [some inexact]"])
    page.click("byId('columns').children[1].firstChild")
    check("it sorts by total", page.rows()[0] == ["0.00%", "70.00%", "main"])
    page.click("byId('columns').children[1].firstChild")
    check("and in reverse", page.rows()[0][1] == "0.01%")
    page.show("small")
    page.click("byId('rows').querySelector('button')")
    check("a row marks its function in the graph",
          page.value("allFrames().filter((node) => node.matches('.picked')).map((node) => node.textContent).sort()") ==
          ["parse", "parse (inexact)"])
    page.click(frame("tcp_send"))
    check("the table follows the zoom", sorted(row[2] for row in page.rows()) == ["main", "parse", "tcp_send [kernel]"])
    check("and marks the frame under the pointer", "tcp_send" in page.value("byId('rows').querySelector('.pointed').textContent"))


def test_keys(page):
    page.show("small")
    page.press("/", "Tab", "Tab")
    reached = set()
    while (name := page.value("document.activeElement.textContent")) not in reached:
        reached.add(name)
        page.press("ArrowRight")
    check("Tab reaches the graph, and the arrows each process", reached == {"client", "server", "worker"})
    page.press("ArrowLeft", "ArrowDown", "ArrowDown", "ArrowRight")
    check("and a frame that is too narrow to be drawn", page.text("details").startswith("rare\n0.01%"))
    page.press("Enter")
    check("Enter zooms, and the frame keeps the focus",
          page.is_zoomed_to("rare") and page.value("document.activeElement.textContent") == "rare")
    check("callers can be read", page.value("allFrames().filter((node) => node.matches('.caller')).length") == 2 and
          page.value("Math.min(...allFrames().map(contrast))") >= 4.5)
    page.press("Escape")
    check("Escape resets", page.draws(stacks_in("small")))
    check("all frames can be read", page.value("Math.min(...allFrames().map(contrast))") >= 4.5)


def test_history(page):
    page.show("small")
    page.click(frame("parse"))
    page.search("tcp")
    check("zoom and search", page.is_zoomed_to("parse") and page.matches("20.00% matched"))
    page.load("Page.reload")
    page.prepare()
    check("reload keeps both", page.is_zoomed_to("parse") and page.matches("20.00% matched") and
          page.value(f"byId('search').value === 'tcp' && {frame('tcp_send')}.matches('.match')"))
    page.value("history.back()")
    check("Back undoes the search", page.matches("") and page.value("byId('search').value") == "")
    page.value("history.back()")
    check("and then the zoom", page.comes_true(frame("client")))
    page.value("history.forward()")
    check("Forward zooms again", page.is_zoomed_to("parse"))
    page.search("tcp")
    page.press("Escape")
    check("Escape in the search box clears only that", page.matches("") and page.is_zoomed_to("parse"))
    page.show("small", "zoom=99999.x&sort=constructor&picked=-1&process=none")
    check("an address that makes no sense shows all", page.draws(stacks_in("small")))


def test_search_and_mouse(page):
    page.show("small")
    page.search("^(parse|tcp_send)$")
    check("nested matches count once", page.matches("60.00% matched"))
    page.search("*tcp*")
    check("what is no pattern is called so", page.matches("Not a valid pattern. As plain text: 0.00% matched"))
    page.search("[incomp")
    check("and is still found as text", page.matches("Not a valid pattern. As plain text: 20.00% matched"))
    page.search(r"(\w+_?)+_skb")
    check("a pattern that never ends is given up", page.matches("The pattern is too slow. As plain text: 0.00% matched"))
    left, top = page.value(f"((box) => [box.x, box.y + 9])({frame('parse')}.getBoundingClientRect())")
    page.drag((left + 2, top), (left + 90, top))
    check("a name can be selected", page.value("getSelection().toString()") == "parse")
    page.value("getSelection().removeAllRanges()")
    page.drag(page.middle(frame("parse")), page.middle(frame("client")))
    check("neither that nor a drag across frames zooms", "zoom" not in page.value("location.hash"))


def test_windows(page):
    page.show("deep")
    page.value("byId('scroller').scrollTop = 1e6")
    page.comes_true(frame("f499"))
    page.mouse("Moved", *page.middle(frame("f499")))
    check("a deep frame's details are in view", page.text("details").startswith("f499\n") and page.value("isInView(byId('details'))"))
    page.click(frame("f499"))
    page.mouse("Moved", *page.middle("byId('details')"))
    check("and stay there to be copied", page.text("details").startswith("f499\n"))
    page.show("small")
    for width in 640, 390:
        page.resize(width, 700)
        page.settle()
        page.mouse("Moved", *page.middle(frame("parse")))
        check(f"at {width} px, controls and details are whole and apart", page.value("""
            ((nodes) => nodes.every(isInView) && nodes.map((node) => node.getBoundingClientRect()).every((a, i, all) =>
                all.every((b, j) => i === j || a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top)))
            (["heading", "legend", "process", "thread", "inverted", "search", "reset", "scroller", "details"].map(byId))
            && byId("details").scrollHeight <= byId("details").clientHeight"""))
    page.resize(1200, 700)


def test_comparison(page):
    page.show("change")
    classes = page.value("Object.fromEntries(allFrames().map((node) => [node.textContent, node.className]))")
    check("a comparison colours what has grown and shrunk", "more" in classes["grows"] and "less" in classes["shrinks"])
    check("and shows what has gone", "gone" in classes["goes"] and abs(page.share("goes") - 0.1) < 0.002)
    check("its table has the changes", ["0.00%", "0.00%", "-20.00", "-20.00", "goes [gone]"] in page.rows())


def test_size(page):
    page.show("large")
    check("of 100,000 stacks, only what can be seen is drawn", page.value("allFrames().length") < 10000)
    page.search("^f7$")
    weight = sum(weight for frames, weight in stacks_in("large") if "f7" in frames)
    check("but a search counts them all", page.matches(f"{weight / 1000:.2f}% matched"))


with Page(FOLDER / "browser") as browser:
    for test in test_boxes, test_table, test_keys, test_history, test_search_and_mouse, test_windows, test_comparison, test_size:
        test(browser)
    check("nothing throws", not browser.seen("Runtime.exceptionThrown"))
    check("nothing is fetched", all(re.match(rf"file:.*\.{EXTENSION}$|blob:|data:|about:", request["request"]["url"])
                                    for request in browser.seen("Network.requestWillBeSent")))
