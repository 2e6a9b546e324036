"""`graph --format html`, used in real Chromium."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

import lab
from helpers import crashes, discreet, targets
from helpers.discreet import HOSTILE_CLASS, HOSTILE_MEMBER, shown

PATIENCE = 120_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=lab.tool("chromium"), args=QUIET, timeout=PATIENCE)


@pytest.fixture
def page_of(browser, tmp_path):
    """Opens a target's page. Any console message, dialog, or request but for the page itself fails the test."""

    @contextmanager
    def opened(target, *options):
        file = tmp_path / "graph.html"
        lab.c2scope("graph", target, "--format", "html", "-o", file, *options)
        with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
            context.set_default_timeout(PATIENCE)
            page, complaints, requests = context.new_page(), [], set()
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda what: complaints.append(what))
            page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
            page.goto(file.as_uri())
            yield page
            assert complaints == [] and requests == {file.as_uri()}

    return opened


def drawn(page, selector=""):
    return page.locator(f".node{selector}").evaluate_all("nodes => nodes.map(node => node.dataset.key)")


def look_up(page, text):
    page.fill("#search", str(text))
    page.press("#search", "Enter")


def test_search_click_expand_and_the_link(page_of, truth17):
    lines = {line.split()[0]: line for line in lab.node_lines(truth17.truth("nodes"))}
    loops = lab.loop_shape(truth17.truth("loops"))
    with page_of(truth17) as page:
        assert re.findall(r"N(\d+)/N", page.inner_text("#loops")) == [head for _, head, _ in loops]
        page.click(f"#loops [data-part='loop:{loops[-1][1]}']")
        assert drawn(page, ".selected") == [loops[-1][1]]

        page.fill("#search", r"^\d+ +StoreI ")
        stores = [idx for idx, line in lines.items() if line.split()[1] == "StoreI"]
        assert sorted(row.split()[0] for row in page.locator("#results .row").all_inner_texts()) == sorted(stores)
        look_up(page, stores[0])
        page.get_by_role("button", name="Only this").click()
        assert page.inner_text("#details pre").split() == lines[stores[0]].split()

        page.click("#fit")
        control = lines[stores[0]].split()[3]
        page.click(f".node[data-key='{control}'] .name")
        assert drawn(page, ".selected") == [control]

        before = drawn(page)
        page.locator(".more").first.click()
        assert set(drawn(page)) > set(before)

        camera = page.get_attribute("#scene", "transform")
        page.mouse.move(700, 120)
        page.mouse.down()
        page.mouse.move(760, 200)
        page.mouse.up()
        panned = page.get_attribute("#scene", "transform")
        page.mouse.wheel(0, -200)
        expect(page.locator("#scene")).not_to_have_attribute("transform", panned)
        assert panned != camera
        page.click("#zoom-out")

        def view():
            numbers = re.findall(r"-?[\d.]+", page.get_attribute("#scene", "transform"))
            return drawn(page), drawn(page, ".selected"), pytest.approx(list(map(float, numbers)), rel=0.02, abs=0.6)

        left, link = view(), page.evaluate("link.href")
        page.goto("about:blank")
        page.goto(link)
        assert view()[:2] == left[:2] and view()[2].expected == left[2]


def stored_idom(recording: lab.Recording, idx: str) -> str:
    """Straight from `PhaseIdealLoop::_idom`, since the VM's printer steps over the If above a Region."""
    core, offsets = lab.CoreFile(recording.core), lab.offsets(recording.jdk)
    table = core.read(recording.stop["phase"] + offsets["PhaseIdealLoop::_idom"])
    return str(core.read(core.read(table + 8 * int(idx)) + offsets["Node::_idx"], 4))


def test_the_dominator_chain_is_the_one_that_c2_holds(page_of, truth17):
    _, head, tail = lab.loop_shape(truth17.truth("loops"))[-1]
    chain = [tail]
    while chain[-1] != "0":
        chain.append(stored_idom(truth17, chain[-1]))
    with page_of(truth17, "--loop", head) as page:
        look_up(page, tail)
        page.get_by_role("button", name="Show dominators").click()
        assert set(drawn(page, ".dominates")) == set(chain[1:]) & set(drawn(page)) > {head}
        assert "Dominator chain (stored)" in page.inner_text("#details")


def test_it_opens_on_the_finding(page_of):
    crash = lab.known_crash("bad-dominance")
    finding = lab.result("verify", crash, status=1)["findings"][0]
    with page_of(crash) as page:
        assert drawn(page, ".error.selected") == [str(crashes.bad_node(crash))]
        assert finding["message"] in page.inner_text("#findings")


def test_hostile_names_stay_text(page_of):
    with page_of(discreet.crash(lab.debug(17))) as page:
        look_up(page, "onerror")
        assert shown(HOSTILE_CLASS) in page.inner_text("h1") and shown(HOSTILE_MEMBER) in page.title()
        assert "<img src=x onerror" in page.inner_text("#details pre")
        assert page.locator("img").count() == 0


def test_a_pasted_dump_and_a_link_that_makes_no_sense(page_of, truth17, tmp_path):
    with page_of(targets.pasted_dump(truth17, tmp_path / "dump.txt")) as page:
        page.goto(page.url.partition("#")[0] + "#part=finding:length&page=-3&node=x&camera=a_b&added=__proto__")
        look_up(page, "CountedLoop(")
        look_up(page, "CountedLoop ")
        assert "CountedLoop" in page.inner_text("#details pre") and drawn(page, ".stray")


@pytest.mark.long
def test_55000_nodes_are_shown_a_part_at_a_time(page_of):
    wide = lab.record_wide()
    last = max(node["idx"] for node in lab.result("find", wide, "^StoreI$")["nodes"])
    with page_of(wide) as page:
        assert 0 < len(drawn(page)) <= 80
        page.click("[data-part=all]")
        first = drawn(page)
        page.click("#next")
        assert re.fullmatch(r"nodes 81–160 of \d{5}", page.inner_text("#count")) and not set(first) & set(drawn(page))
        look_up(page, last)
        assert drawn(page, ".selected") == [str(last)]
        look_up(page, 0)
        page.get_by_role("button", name="Show neighbours").click()
        assert len(drawn(page)) <= 300
