"""The page in Debian's Firefox, which Playwright can't drive."""

import socket

import pytest
from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import lab
from helpers import browser


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    log = str(tmp_path / "firefox.log")
    client = Marionette(
        bin=lab.tool("firefox-esr"),
        port=port,
        headless=True,
        gecko_log=log,
        workspace=str(tmp_path),
        startup_timeout=300,
    )
    try:
        client.start_session()
        client.set_window_rect(width=1400, height=900)
        yield client
    finally:
        client.cleanup()


def test_the_demo_is_drawn_searched_folded_and_walked(firefox, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def selected():
        return find(".node.selected").get_attribute("data-key")

    firefox.navigate(browser.write(browser.DEMO, tmp_path / "demo.html").as_uri())
    picture, use, phi = (find(each).rect for each in ("#canvas", "[data-key='204']", "[data-key='236']"))
    assert picture["y"] < use["y"] < phi["y"] < picture["y"] + picture["height"] - phi["height"]
    assert selected() == "236" and find(".edge.at-fault").get_attribute("data-to") == "204"

    find("#search").send_keys("^Catch$" + Keys.ENTER)
    assert selected() == "116"
    firefox.get_active_element().send_keys(Keys.ARROW_UP)
    assert selected() == "113"

    find("[data-part='loop:305']").click()
    find("#fit").click()
    find(".loop-label[data-loop='298']").click()
    assert "Loop N298/N237" in find(".fold.loop").get_property("textContent")
    find(".fold.loop .name").click()
    assert selected() == "298"

    find("#link").click()
    assert "part=loop:305" in firefox.get_url()
    assert firefox.execute_script("return performance.getEntriesByType('resource').length") == 0
