"""The page of a recording, in real Chromium."""

import re

import pytest

import lab
from helpers import browser, crashes
from helpers.browser import boxes, drawn, edges, look_up, opened, overlapping, press, rows
from helpers.recording import record, steps_of


@pytest.fixture(scope="module")
def chromium():
    with browser.launch_chromium() as launched:
        yield launched


def recording_and_page(loops, folder):
    record(lab.product(17), lab.wide(loops), folder, "--method=Wide::kernel")
    return folder / "run.c2s", browser.write(folder / "run.c2s", folder / "run.html")


@pytest.fixture(scope="module")
def one_loop(tmp_path_factory):
    return recording_and_page(1, tmp_path_factory.mktemp("steps"))


def current_step(page):
    return int(page.inner_text("#steps [aria-current]").partition(".")[0])


def inputs_at(recording, step):
    lines = lab.node_lines(lab.c2scope("graph", recording, "--step", step).stdout)
    return {line.split()[0]: re.findall(r"\d+|_", line.partition("===")[2].partition("[[")[0]) for line in lines}


@pytest.mark.debug_vm
def test_it_opens_on_the_step_that_broke_the_graph(chromium, tmp_path):
    crash = lab.known_crash("bad-dominance")
    record(crash.jdk, crash.workload, tmp_path, status=None)
    recording, bad = tmp_path / "run.c2s", str(crashes.bad_node(crash))
    with opened(chromium, browser.write(recording, tmp_path / "run.html")) as page:
        broken = current_step(page)
        assert page.locator("#steps .row").count() == len(steps_of(recording)) > broken
        assert page.locator("#steps .row", has_text="first broken").get_attribute("aria-current")
        assert drawn(page, ".selected") == [bad] and edges(page, ".at-fault") and edges(page, ".missing")
        assert page.inner_text("#explanation pre").split() == lab.c2scope("explain", recording).stdout.split()

        page.keyboard.press("ArrowLeft")
        assert current_step(page) == broken - 1 and drawn(page)
        assert "def-dominates-use" not in page.inner_text("#findings") and not edges(page, ".at-fault")


def test_a_steps_changes_have_their_colours_and_the_rest_stays_still(chromium, one_loop):
    recording, file = one_loop
    step = next(step for step in steps_of(recording) if step["name"] == "PreMainPost")
    head, number = str(step["loop_head"]), step["number"]
    before, after = inputs_at(recording, number - 1), inputs_at(recording, number)
    with opened(chromium, file, f"#step={number - 1}&part=loop:{head}") as page:
        was = boxes(page)
        page.keyboard.press("ArrowRight")
        now = boxes(page)
        still = [idx for idx in was if idx in now and now[idx].centre == pytest.approx(was[idx].centre, abs=1)]
        assert current_step(page) == number and len(still) > 0.6 * len(was) and overlapping(page) == []
        # The pre loop comes to stand before the outer loop of the strip-mined nest.
        assert before[head][1] in drawn(page, ".rewired") and head not in drawn(page, ".rewired")

        press(page, "Changes")
        added, rewired = set(drawn(page, ".added")), set(drawn(page, ".rewired"))
        assert len(added) > 20 and added <= after.keys() - before.keys()
        assert rewired and all(before[idx] != after[idx] for idx in rewired)
        assert (after[before[head][1]][1], before[head][1]) in edges(page, ".added")
        assert all(before[idx] == after[idx] for idx in drawn(page, ":not(.added, .rewired, .removed)"))

        look_up(page, "CountedLoop .*pre of")
        events = lab.result("node", recording, drawn(page, ".selected")[0], "--step", number, "--history")["history"]
        assert [int(row.partition(".")[0]) for row in rows(page, "History")] == [it["step"]["number"] for it in events]
        assert f"cloned from {head} CountedLoop" in rows(page, "History")[0]
        page.locator("#details h2:has-text('History') + .list .row").nth(1).click()
        assert current_step(page) == events[1]["step"]["number"]


def test_removed_nodes_are_drawn_where_they_were(chromium, one_loop):
    recording, file = one_loop
    number = next(step["number"] for step in steps_of(recording) if step["name"] == "Counted")
    before, after = inputs_at(recording, number - 1), inputs_at(recording, number)
    with opened(chromium, file, f"#step={number}") as page:
        removed = {key.removeprefix("was") for key in drawn(page, ".removed")}
        assert removed and removed <= before.keys() - after.keys() and edges(page, ".removed")
        look_up(page, min(removed))
        assert page.inner_text("#results") == f"There is no node {min(removed)}."


@pytest.mark.long
def test_200_steps(chromium, tmp_path):
    _, file = recording_and_page(15, tmp_path)
    with opened(chromium, file, "#step=1&part=all") as page:
        count = page.locator("#steps .row").count()
        assert count >= 200
        for number in range(2, count, count // 12):
            page.locator("#steps .row").nth(number - 1).click()
            assert browser.seconds_of_processor(page, lambda: page.keyboard.press("ArrowRight")) < 1
            assert current_step(page) == number + 1 and drawn(page) and overlapping(page) == []
