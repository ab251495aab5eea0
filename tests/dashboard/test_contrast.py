import re
from importlib.resources import files
from itertools import product

import pytest

CSS = files("iris_dashboard").joinpath("static/iris.css").read_text(encoding="utf-8")
PAIR = r"light-dark\((#\w{6}), (#\w{6})\)"
TOKENS = {name: pair for name, *pair in re.findall(rf"^  --([\w-]+): {PAIR}", CSS, re.MULTILINE)}
SURFACES = ["page", "surface", "sunken", "hover", "accent-wash", "red-wash", "amber-wash"]
TEXTS = ["text", "muted", "accent", "red", "amber", "green"]


def luminance(colour):
    parts = [part / 255 for part in bytes.fromhex(colour[1:])]
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
def test_text_and_charts_have_wcag_aa_contrast(theme):
    colour = {name: pair[theme] for name, pair in TOKENS.items()} | {"white": "#ffffff"}
    special = [("text", "red-mark"), ("green", "green-wash"), ("white", "accent-fill")]
    for text, surface in [*product(TEXTS, SURFACES), *special]:
        assert contrast(colour[text], colour[surface]) >= 4.5, (text, surface)
    tones = [pair[theme] for pair in re.findall(rf"--tone: {PAIR}", CSS)]
    for shape in [*tones, colour["field-edge"]]:
        assert contrast(shape, colour["surface"]) >= 3, shape
