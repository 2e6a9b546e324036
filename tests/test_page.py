"""`graph --format html`, used in real Chromium."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import lab
from helpers import browser, crashes, discreet, targets
from helpers.browser import (
    DEMO,
    boxes,
    canvas,
    drawn,
    edges,
    labelled,
    look_up,
    opened,
    overlapping,
    press,
    rectangles,
    rows,
)
from helpers.discreet import HOSTILE_CLASS, HOSTILE_MEMBER, shown

# From the loop's head down to the Region of the Phi that its first call uses.
DEMO_CHAIN = ["298", "204", "205", "211", "212", "228", "235"]

# 31 and 41 have lines, and the chain above them only names. 12, 20, 33, 34, 42 and 43 are only mentioned.
PARTIAL = """\
Bad graph detected in build_loop_late
n:  31  CastII  === 30 20  [[ 42 ]]  #int:0..99
early(n):  30  IfTrue  === 29  [[ 31 41 ]] #1
n->in(1):  32  AddI  === _ 31 20  [[ 43 ]]
 41  CallStaticJava  === 30 33 34 12 12 ( 32 ) [[ 42 43 ]] # Static Grid::fill void ( int )

idoms of early "30 IfTrue":
idom[2]:    10  Region
idom[1]:    11  IfFalse
idom[0]:    29  If
n:          30  IfTrue
"""


@pytest.fixture(scope="module")
def chromium():
    with browser.launch_chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return browser.write(DEMO, tmp_path_factory.mktemp("page") / "demo.html")


@pytest.fixture(scope="module")
def nest_page(tmp_path_factory, truth17):
    return browser.write(truth17, tmp_path_factory.mktemp("page") / "nest.html")


@pytest.fixture
def page_of(chromium, tmp_path):
    return lambda target, *options: opened(chromium, browser.write(target, tmp_path / "graph.html", *options))


def lines_of(recording):
    return {line.split()[0]: line for line in lab.node_lines(recording.truth("nodes"))}


def inputs_in(line):
    return re.findall(r"\d+|_", line.partition("===")[2].partition("[[")[0])


def camera(page):
    *_, zoom, x, y = map(float, re.findall(r"-?[\d.]+", page.get_attribute("#scene", "transform")))
    return -x, -y, zoom


def test_the_demo_opens_on_the_contradiction(chromium, demo):
    with opened(chromium, demo) as page:
        at = boxes(page)
        assert all(canvas(page).holds(box) for box in at.values()) and camera(page)[2] >= 0.8
        assert all(at[upper].bottom < at[lower].top for upper, lower in pairwise(DEMO_CHAIN))
        assert edges(page, ".dominates") >= set(pairwise(DEMO_CHAIN)) and ("228", "235") in edges(page, ".idom")
        assert edges(page, ".at-fault") == {("236", "204")} and at["204"].bottom < at["236"].top
        assert edges(page, ".missing") == {("235", "298")}
        assert [labelled(page, role) for role in ("n", "early(n)", "use", "LCA(n)")] == [
            {"236"},
            {"235"},
            {"204"},
            {"298"},
        ]
        assert page.inner_text("#explanation pre").split() == lab.c2scope("explain", DEMO).stdout.split()

        press(page, "Show dominators")
        chain, at = [row.split()[1] for row in rows(page, "Dominator chain")], boxes(page)
        assert chain[:7] == DEMO_CHAIN[::-1] and chain[-2:] == ["3", "0"]
        assert all(
            at[upper].bottom < at[lower].top and canvas(page).holds(at[upper]) for lower, upper in pairwise(chain)
        )
        assert edges(page, ".dominates") == {(upper, lower) for lower, upper in pairwise(chain)}


@pytest.mark.debug_vm
def test_it_opens_on_the_node_that_the_vm_complained_of(page_of):
    crash = lab.known_crash("bad-dominance")
    with page_of(crash) as page:
        assert drawn(page, ".error.selected") == [str(crashes.bad_node(crash))]
        assert crashes.failed_assert(crash) in page.inner_text("#explanation")


def test_a_loop_shows_its_head_phis_tail_back_edge_and_exits(chromium, nest_page, truth17):
    lines, loops = lines_of(truth17), lab.loop_shape(truth17.truth("loops"))
    with opened(chromium, nest_page) as page:
        assert re.findall(r"N(\d+)/N", page.inner_text("#loops")) == [head for _, head, _ in loops]
        for _, head, tail in loops[1:]:
            page.click(f"#loops [data-part='loop:{head}']")
            at, outline = boxes(page), rectangles(page, ".outline", "data-loop")[head]
            phis = [idx for idx, line in lines.items() if line.split()[1] == "Phi" and inputs_in(line)[0] == head]
            assert (
                head in labelled(page, "head")
                and tail in labelled(page, "tail")
                and (tail, head) in edges(page, ".back")
            )
            assert all(outline.holds(at[idx]) for idx in [head, tail, *phis]) and at[head].bottom < at[tail].top
            assert overlapping(page) == [] and canvas(page).holds(at[head]) and canvas(page).holds(at[tail])
            test = inputs_in(lines[tail])[0]
            if lines[test].split()[1].endswith("LoopEnd"):
                (way_out,) = (idx for idx, line in lines.items() if inputs_in(line) == [test] and idx != tail)
                assert (test, way_out) in edges(page, ".exit") and way_out in labelled(page, "exit")
                assert not outline.overlaps(at[way_out])


def test_inner_loops_are_outlines_and_fold_into_a_box(chromium, demo):
    with opened(chromium, demo, "#part=loop:305") as page:
        outlines, before = rectangles(page, ".outline", "data-loop"), drawn(page)
        assert outlines["305"].holds(outlines["298"])
        page.click("#fit")
        page.click(".loop-label[data-loop='298']")
        assert "298" not in drawn(page) and "Loop N298/N237" in page.text_content(".fold.loop")
        assert ("126", "298") in edges(page, ".flow") and overlapping(page) == []
        page.click(".fold.loop")
        assert set(drawn(page)) >= set(before) and page.locator(".fold.loop").count() == 0


def test_dominators_stand_above_what_they_dominate(chromium, nest_page, truth17):
    _, head, tail = lab.loop_shape(truth17.truth("loops"))[-1]
    core, offsets = lab.CoreFile(truth17.core), lab.offsets(truth17.jdk)
    # Straight from `PhaseIdealLoop::_idom`, since the VM's printer steps over the If above a Region.
    table, chain = core.read(truth17.stop["phase"] + offsets["PhaseIdealLoop::_idom"]), [tail]
    while chain[-1] != "0":
        chain.append(str(core.read(core.read(table + 8 * int(chain[-1])) + offsets["Node::_idx"], 4)))
    with opened(chromium, nest_page, f"#part=loop:{head}") as page:
        look_up(page, tail)
        press(page, "Show dominators")
        at = boxes(page)
        seen = [idx for idx in chain if idx in at]
        assert set(drawn(page, ".dominates")) == set(seen[1:]) >= {head, "0", *chain[1:20]}
        assert all(at[upper].bottom < at[lower].top for lower, upper in pairwise(seen))
        assert [row.split()[1] for row in rows(page, "Dominator chain (stored)")[:20]] == chain[:20]


def test_a_partial_graph_tells_known_from_unknown(page_of, tmp_path):
    (report := tmp_path / "report.txt").write_text(PARTIAL)
    with page_of(report) as page:
        assert re.match(r"9 of 13 nodes are only mentioned", page.inner_text("#partial"))
        page.click("[data-part=all]")
        assert set(drawn(page, ".stray")) >= {"12", "20", "33", "34", "42", "43"}
        assert edges(page, ".undef") >= {("33", "41"), ("34", "41"), ("41", "42"), ("41", "43"), ("20", "31")}
        assert edges(page, ".control") >= {("30", "31"), ("30", "41")} and ("32", "41") in edges(page, ".data")
        look_up(page, 31)
        assert [row.split()[1] for row in rows(page, "Dominator chain")] == ["30", "29", "11", "10"]
        assert "the idom of 10 Region is not known" in page.inner_text("#details")
        assert overlapping(page) == []


def test_each_chain_of_a_pasted_dump_is_the_one_that_idom_gives(page_of, truth17, tmp_path):
    dump = targets.pasted_dump(truth17, tmp_path / "dump.txt")
    with page_of(dump) as page:
        for idx in [line.split()[0] for line in dump.read_text().splitlines()][::3]:
            look_up(page, idx)
            said = re.findall(r"^(?:idom\[\d+\]|n): +(\d+)  \S+$", lab.c2scope("idom", dump, idx).stdout, re.MULTILINE)
            assert [row.split()[1] for row in rows(page, "Dominator chain")][: len(said) or None] == said[::-1]


def test_a_node_that_does_not_exist_opens_nothing(chromium, demo):
    with opened(chromium, demo) as page:
        before = drawn(page)
        # 23 is part of many lines.
        look_up(page, 23)
        assert page.inner_text("#results") == "There is no node 23." and drawn(page) == before
        for address, said in [
            ("#node=99999", "There is no node 99999."),
            ("#part=loop:236", "There is no loop 236."),
            ("#part=finding:length&camera=a_b&added=__proto__", "There is no finding length."),
        ]:
            page.evaluate("address => { location.hash = address; }", address)
            expect(page.locator("#notice")).to_have_text(said)
            assert drawn(page) == []


def test_the_search_finds_what_find_finds(chromium, nest_page, truth17):
    lines = lines_of(truth17)
    store = next(idx for idx, line in lines.items() if line.split()[1] == "StoreI")
    with opened(chromium, nest_page) as page:
        for pattern in ["^CountedLoop$", f"^{store} StoreI", r"^\d+ +storei ", "(?-i)^storei$", "strip mined"]:
            page.fill("#search", pattern)
            found = [row.split()[0] for row in page.locator("#results .row").all_inner_texts()]
            assert sorted(map(int, found)) == [node["idx"] for node in lab.result("find", truth17, pattern)["nodes"]]
            assert bool(found) != pattern.startswith("(?-i)")
        look_up(page, "CountedLoop(")
        assert page.inner_text("#results") == "That is not a regular expression."
        look_up(page, f"{store} StoreI")
        assert page.inner_text("#details pre").split() == lines[store].split()


def test_panels_fold_in_a_narrow_window(chromium, demo):
    with opened(chromium, demo, width=500) as page:
        picture = canvas(page)
        assert picture.right - picture.left == 500 and picture.bottom - picture.top > 500
        assert all(picture.holds(box) for box in boxes(page).values())
        press(page, "Lists")
        page.click("[data-part='loop:298']")
        assert page.is_hidden("#lists") and drawn(page, ".selected") == ["298"]
        press(page, "Details")
        assert page.inner_text("#details h2") == "298 Loop"
        assert page.evaluate("document.documentElement.scrollWidth") == 500


def test_the_keyboard_pans_zooms_and_follows_edges(chromium, demo):
    with opened(chromium, demo) as page:
        keys, (x, y, zoom) = page.keyboard.press, camera(page)
        for key in ("Shift+ArrowRight", "Shift+ArrowDown", "+"):
            keys(key)
        assert all(now > before for now, before in zip(camera(page), (x, y, zoom), strict=True))

        for key in ("/", *"204", "Enter"):
            keys(key)
        assert drawn(page, ".selected") == ["204"] and page.evaluate("document.activeElement.id") == "canvas"
        # 204 has the inputs 298, 181, 188 and 236, among others.
        for key, reached in [("ArrowDown", "205"), ("ArrowUp", "204"), ("ArrowUp", "298"), ("ArrowRight", "236")]:
            keys(key)
            assert drawn(page, ".selected") == [reached] and canvas(page).holds(boxes(page)[reached])

        page.locator("#details .row", has_text="in(0)").focus()
        keys("Enter")
        assert drawn(page, ".selected") == ["235"] and page.evaluate("document.activeElement.id") == "canvas"


def test_a_constant_is_told_from_the_type_and_has_its_position(chromium, demo):
    # 236  Phi  ===  235  26  234, of the type int:1..2
    with opened(chromium, demo) as page:
        assert page.text_content("[data-key='236'] .spec") == "#int:1..2"
        assert page.text_content("[data-key='236'] .constants") == "in(1)=int:1 in(2)=int:2"


def test_added_neighbours_come_into_view(chromium, demo):
    with opened(chromium, demo) as page:
        for _ in range(4):
            page.click("#zoom-in")
        look_up(page, 204)
        before = set(drawn(page))
        page.click("[data-key='204'] [data-side=inputs]")
        new = set(drawn(page)) - before
        assert new >= {"181", "188", "8", "82"} and all(canvas(page).holds(boxes(page)[idx]) for idx in [*new, "204"])


def test_link_copies_the_address_that_reopens_the_view(chromium, demo):
    with opened(chromium, demo) as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.click("[data-key='298'] [data-side=outputs]")
        start = camera(page)
        page.mouse.move(300, 130)
        page.mouse.down()
        page.mouse.move(360, 200)
        page.mouse.up()
        panned = page.get_attribute("#scene", "transform")
        page.mouse.wheel(0, -200)
        expect(page.locator("#scene")).not_to_have_attribute("transform", panned)
        assert all(now != before for now, before in zip(camera(page), start, strict=True))

        page.click("#link")
        expect(page.locator("#notice")).to_have_text("The address is copied.")
        link, left = page.evaluate("navigator.clipboard.readText()"), (drawn(page), drawn(page, ".selected"))
        seen_from = camera(page)
        page.goto("about:blank")
        page.goto(link)
        assert (drawn(page), drawn(page, ".selected")) == left and camera(page) == pytest.approx(seen_from, abs=0.6)


def test_after_matching_nodes_stand_in_their_blocks(page_of):
    scheduled = targets.scheduled()
    blocks = re.findall(
        r"^(B\d+): #(.*?)\n\n", lab.c2scope("blocks", scheduled).stdout + "\n", re.MULTILINE | re.DOTALL
    )
    members = {name: re.findall(r"^ *(\d+) +\w+ +===", text, re.MULTILINE) for name, text in blocks}
    with page_of(scheduled) as page:
        at, outlines = boxes(page), rectangles(page, ".block rect", "data-block")
        assert len(outlines) > 2 and overlapping(page) == []
        for name, outline in outlines.items():
            inside = [idx for idx in members[name] if idx in at]
            assert inside and all(outline.holds(at[idx]) for idx in inside)
            assert all(at[upper].bottom < at[lower].top for upper, lower in pairwise(inside))


@pytest.mark.debug_vm
def test_hostile_names_stay_text(page_of):
    with page_of(discreet.crash(lab.debug(17))) as page:
        look_up(page, "onerror")
        assert shown(HOSTILE_CLASS) in page.inner_text("h1") and shown(HOSTILE_MEMBER) in page.title()
        assert "<img src=x onerror" in page.inner_text("#details pre")
        assert "<img src=x onerror" in page.text_content("#explanation") and page.locator("img").count() == 0


def test_55000_nodes_and_601_loops(page_of):
    with page_of(lab.record_wide()) as page:
        # A row is cut off if it is wider than its list.
        widths = page.locator("#loops .row").evaluate_all("rows => rows.map(row => row.scrollWidth - row.clientWidth)")
        roles = page.locator("#loops .row b").all_text_contents()
        assert len(widths) > 600 and max(widths) == 0 and roles.count("main") == roles.count("post") == 150

        page.focus("#search")
        stops = 0
        while not page.evaluate("details.contains(document.activeElement)") and stops < 20:
            page.keyboard.press("Tab")
            stops += 1
        assert stops < 20

        def unfold():
            page.click("#fit")
            page.locator(".fold.run").nth(3).dispatch_event("click")

        for action in [
            lambda: page.click("[data-part=all]"),
            unfold,
            unfold,
            lambda: look_up(page, "^StoreI$"),
            lambda: press(page, "Show dominators"),
            lambda: look_up(page, 0),
            lambda: press(page, "Show neighbours"),
            lambda: page.locator("#loops .row").last.click(),
        ]:
            assert browser.seconds_of_processor(page, action) < 1
            assert 0 < page.locator(".node, .fold").count() < 600 and overlapping(page) == []
