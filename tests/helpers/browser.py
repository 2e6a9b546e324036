"""The HTML page in a real browser, and what a user sees on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

import lab

DEMO = Path(__file__).parents[2] / "src/commands/demo.c2s"
PATIENCE = 120_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=lab.tool("chromium"), args=QUIET, timeout=PATIENCE)


def write(target: object, file: Path, *options: object) -> Path:
    lab.c2scope("graph", target, "--format", "html", "-o", file, *options)
    return file


@contextmanager
def opened(browser: Browser, file: Path, address: str = "", width: int = 1400) -> Iterator[Page]:
    """Any console message, dialog, or request but for the page itself fails the test."""
    with browser.new_context(viewport={"width": width, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        page, complaints, requests = context.new_page(), [], set()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(str(what)))
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto(file.as_uri() + address)
        yield page
        assert complaints == [] and requests == {file.as_uri()}


@dataclass(frozen=True)
class Rectangle:
    """On the screen."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, other: "Rectangle") -> bool:
        sides = self.left <= other.left and other.right <= self.right
        return sides and self.top <= other.top and other.bottom <= self.bottom

    def overlaps(self, other: "Rectangle") -> bool:
        sides = self.left < other.right and other.left < self.right
        return sides and self.top < other.bottom and other.top < self.bottom


def rectangles(page: Page, selector: str, name: str) -> dict[str, Rectangle]:
    """By the attribute `name`, which the element or its parent has."""
    script = """(all, name) => all.map(each => {
        const { left, top, right, bottom } = each.getBoundingClientRect();
        return [each.closest(`[${name}]`).getAttribute(name), left, top, right, bottom];
    })"""
    return {key: Rectangle(*sides) for key, *sides in page.locator(selector).evaluate_all(script, name)}


def boxes(page: Page) -> dict[str, Rectangle]:
    return rectangles(page, ".node .box", "data-key")


def canvas(page: Page) -> Rectangle:
    return rectangles(page, "#canvas", "id")["canvas"]


def overlapping(page: Page) -> list[tuple[str, str]]:
    every = rectangles(page, "#scene .box", "id")
    return [(a, b) for a, b in combinations(every, 2) if every[a].overlaps(every[b])]


def drawn(page: Page, selector: str = "") -> list[str]:
    return page.locator(f".node{selector}").evaluate_all("nodes => nodes.map(node => node.dataset.key)")


def edges(page: Page, selector: str = "") -> set[tuple[str, str]]:
    script = "all => all.map(edge => [edge.dataset.from, edge.dataset.to])"
    return set(map(tuple, page.locator(f".edge{selector}").evaluate_all(script)))


def labelled(page: Page, label: str) -> set[str]:
    script = (
        "all => all.map(each => [each.parentElement.dataset.key ?? each.parentElement.dataset.first, each.textContent])"
    )
    return {key for key, text in page.locator("#scene .labels").evaluate_all(script) if label in text.split(", ")}


def rows(page: Page, title: str) -> list[str]:
    """Of the list in the details under this heading."""
    return page.locator(f"#details h2:has-text('{title}') + .list .row").all_text_contents()


def look_up(page: Page, text: object) -> None:
    page.fill("#search", str(text))
    page.press("#search", "Enter")


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def seconds_of_processor(page: Page, action) -> float:
    """What the page's main thread spends on `action`, however busy the machine is. Only Chromium tells."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    action()
    page.evaluate("new Promise(requestAnimationFrame)")
    metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    return metrics["TaskDuration"]
