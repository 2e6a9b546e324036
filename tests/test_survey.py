"""`explain` on many files: what is one crash, and which crashes are one group."""

import shutil

import lab
from helpers import snapshots, tickets
from helpers.explaining import explain, explain_text
from helpers.tickets import case


def test_files_folders_cores_and_snapshots_fall_into_groups(nest17, nest25, tmp_path):
    shutil.copy(nest17.hs_err, tmp_path / "a.log")
    (tmp_path / "b.log").write_text(tickets.report())
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper/c.log").write_text(tickets.report().replace("4100", "77").replace("0x00007f10", "0x00007e99"))
    (tmp_path / "deeper/notes.txt").write_text("nothing to see\n")
    (tmp_path / "broken.core").write_bytes(b"\x7fELF" + bytes(100))
    snapshots.save(nest17, tmp_path / "d.c2s")
    arguments = [tmp_path, nest25.hs_err, tmp_path / "missing", nest17]
    survey = explain(*arguments)
    assert [(group["count"], group["place"], group["methods"]) for group in survey["groups"]] == [
        (2, lab.IN_LOOP_OPTS, ["Nest::kernel"]),
        (2, "PhaseIdealLoop::do_unswitching", ["shop.Cart$Line::total"]),
    ]
    assert [version[:2] for version in survey["groups"][0]["versions"]] == ["17", "25"]
    assert len(survey["left_out"]) == 3
    assert lab.c2scope("explain", *arguments).stdout.startswith("# 4 crashes in 2 groups\nCOUNT")


def files_of(recording):
    return [recording.folder / "vm.out", recording.replay, recording.hs_err, recording.core]


def test_all_that_a_process_left_is_one_crash(nest11, nest25):
    survey = explain(*files_of(nest11), *files_of(nest25), *nest11.jdk.options, *nest25.jdk.options)
    [group] = survey["groups"]
    assert [(each["file"], len(each["other_files"])) for each in group["crashes"]] == [
        (str(nest11.core), 3),
        (str(nest25.core), 3),
    ]
    assert not survey["left_out"]


def test_each_file_of_a_process_adds_what_it_knows(nest25):
    [only] = explain(nest25.folder / "vm.out", nest25.replay)["each"]
    assert "Nest::kernel" in only["explanation"]["summary"]
    assert only["explanation"]["replay"]["file"] == str(nest25.replay)
    [only] = explain(*files_of(nest25), *nest25.jdk.options)["each"]
    assert only["explanation"]["verdict"] == explain(nest25)["verdict"]


def test_containers_with_the_same_pid_stay_apart(tmp_path):
    for pod, pc in [("a", "0x00007f10ab510a40"), ("b", "0x00007e22ab510a40"), ("c", "0x00007e22ab510a40")]:
        (tmp_path / pod).mkdir()
        headline = f"SIGSEGV (0xb) at pc={pc}"
        (tmp_path / pod / "hs_err_pid4100.log").write_text(tickets.report(headline))
        (tmp_path / pod / "console.log").write_text(tickets.report(headline, body=False))
    [group] = explain(tmp_path, tmp_path / "a")["groups"]
    assert [each["other_files"] for each in group["crashes"]] == [[f"{tmp_path}/{pod}/console.log"] for pod in "abc"]


def test_a_report_with_only_its_top_frame_joins_its_group():
    assert [(group["count"], group["place"]) for group in explain(case("group-split"))["groups"]] == [(2, "fold_range")]


def test_a_top_frame_that_two_groups_share_joins_neither():
    whole = case("group-split").read_text().partition("\n\n#\n# A fatal")[0] + "\n"
    other = whole.replace("fold_range", "fold_mask").replace("74", "84")
    assert [group["count"] for group in explain_text(other + case("group-split").read_text())["groups"]] == [1, 1, 1]
