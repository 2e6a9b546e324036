"""`explain --markdown`"""

import re

import lab
from helpers import crashes, tickets
from helpers.explaining import on_text
from helpers.tickets import case


def outside_code(markdown: str) -> str:
    return re.sub(r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", markdown)


def test_a_report_has_its_parts():
    text = lab.c2scope("explain", case("known-bug"), "--markdown").stdout
    assert text.startswith("# C2: `SIGSEGV` in `BoolNode::Ideal`\n")
    for part in ["21.0.6+7-LTS", "shop.Basket::merge", "Conv2BNode::Ideal", "browse/JDK-8358534", "## To attach"]:
        assert part in text


def test_a_report_of_a_core_has_its_finding_and_no_path(known_crash):
    text = lab.c2scope("explain", known_crash.folder / "vm.out", known_crash, "--markdown").stdout
    assert "\n*** " in text and not re.search(r"(?<![\w:/])/\w+/", text)


def test_a_report_holds_nothing_of_the_command_line_but_compiler_flags(tmp_path):
    secrets = ("-Ddb.password=hunter2", "-XX:OnError=echo hunter3", "-XX:ReplayDataFile=/tmp/hunter4/replay.log")
    hs_err = crashes.hs_err_of(lab.product(25), crashes.over_limit("*::again", *secrets, "-XX:LoopUnrollLimit=17"))
    text = lab.c2scope("explain", hs_err, "--markdown").stdout
    assert "-XX:LoopUnrollLimit=17" in text and "hunter" not in text and str(lab.ROOT) not in text


def test_the_targets_text_stays_text():
    hostile = "``` @all <img src=x> [a](b) `"
    message = f"assert({hostile}) failed: {hostile}"
    text = tickets.report("Internal Error (a.cpp:1)", message, task=f"C2: 5 6 4 a.B::{hostile[:16]} (1 bytes)")
    markdown = on_text(text, "explain", "--markdown").stdout
    assert "@all" in markdown and not re.search(r"@all|<img|\[a\]", outside_code(markdown))


def test_several_crashes_make_no_report():
    assert "one crash" in lab.refusal("explain", case("group-split"), "--markdown")
