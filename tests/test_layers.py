"""The folders of src/ depend one way, in the order in which lib.rs lists them."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
LAYERS = re.findall(r"^(?:pub )?mod (\w+);", (SOURCE / "lib.rs").read_text(), re.MULTILINE)
MEMORY = {"target", "debuginfo", "hotspot", "c2"}


def used_by(layer):
    files = [*SOURCE.glob(f"{layer}.rs"), *SOURCE.glob(f"{layer}/**/*.rs")]
    code = "".join(file.read_text().partition("#[cfg(test)]\nmod tests")[0] for file in files)
    grouped = " ".join(re.findall(r"crate::\{(.*?)\};", code, re.DOTALL))
    return {*re.findall(r"crate::(\w+)", code), *re.findall(r"\w+", grouped)} & set(LAYERS) - {layer}


def test_a_folder_uses_only_those_above_it():
    assert len(LAYERS) > 10
    upward = {layer: used_by(layer) - set(LAYERS[:position]) for position, layer in enumerate(LAYERS)}
    assert {layer: used for layer, used in upward.items() if used} == {}


def test_analyses_and_renderers_never_see_memory():
    assert "model" in used_by("analysis")
    assert not (used_by("analysis") | used_by("render") | used_by("snapshot")) & MEMORY


def test_analyses_read_no_text():
    """They may put a type or a fault into a message, but the display text itself is out of their reach."""
    text = re.compile(
        r"(?<!path)\.(?:spec|text|orig|trailer)\b(?!\()|\.description\b(?!\()|\b(?:LoopText|Text|LineStyle)\b|\.style\b"
    )
    assert text.search((SOURCE / "render/node.rs").read_text())
    sources = [file for file in SOURCE.glob("analysis/**/*.rs") if "test" not in file.name]
    code = {file.name: file.read_text().partition("#[cfg(test)]\nmod tests")[0] for file in sources}
    assert {name: found for name, each in code.items() if (found := text.findall(each))} == {}
