"""Stacked bars over time, as a PNG. It holds counts, kinds and sources, and nobody's words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import count

from PIL import Image, ImageDraw, ImageFont

Series = Mapping[str, Counter[str]]  # For each name, a count for each period.

WIDTH, PANEL, TOP = 1400, 440, 100
LEFT, RIGHT = 100, 1090
MOST_LABELS = 8
PAPER, INK, FAINT, RULE = "#ffffff", "#1f2328", "#59636e", "#e4e7eb"
# Paul Tol's "muted" scheme, which stays distinct for colour-blind readers.
COLOURS = ("#332288", "#88ccee", "#117733", "#ddcc77", "#cc6677", "#44aa99", "#882255", "#999933", "#aa4499")


def _step(highest: int) -> int:
    """A round number that gives at most five lines."""
    steps = (each * int(10**power) for power in count() for each in (1, 2, 5))
    return next(step for step in steps if 5 * step >= highest)


def _panel(pen: ImageDraw.ImageDraw, top: int, heading: str, periods: Sequence[str], series: Series) -> None:
    font = ImageFont.load_default(21)
    pen.text((40, top), heading, INK, ImageFont.load_default(27))
    ceiling, floor = top + 60, top + PANEL - 70
    highest = max(sum(counts[period] for counts in series.values()) for period in periods)
    step = _step(highest)
    levels = range(0, max(highest, 1) + step, step)
    scale, slot = (floor - ceiling) / levels[-1], (RIGHT - LEFT) / len(periods)
    for level in levels:
        pen.line((LEFT, floor - level * scale, RIGHT, floor - level * scale), RULE, 2)
        pen.text((LEFT - 14, floor - level * scale), f"{level:,}", FAINT, font, "rm")
    half, every = min(0.4 * slot, 60), -(-len(periods) // MOST_LABELS)
    for place, period in enumerate(periods):
        middle, base = LEFT + (place + 0.5) * slot, float(floor)
        for colour, counts in zip(COLOURS, series.values(), strict=False):
            if height := counts[period] * scale:
                pen.rectangle((middle - half, base - height, middle + half, base), colour)
                base -= height
        if place % every == 0:
            pen.line((middle, floor + 1, middle, floor + 7), FAINT, 2)
            pen.text((middle, floor + 12), period, FAINT, font, "ma")
    for row, (colour, (name, counts)) in enumerate(zip(COLOURS, series.items(), strict=False)):
        middle = ceiling + 10 + 35 * row
        pen.rectangle((RIGHT + 36, middle - 10, RIGHT + 56, middle + 10), colour)
        pen.text((RIGHT + 68, middle), name, INK, font, "lm")
        pen.text((WIDTH - 40, middle), f"{counts.total():,}", FAINT, font, "rm")


def draw(title: str, periods: Sequence[str], panels: Mapping[str, Series]) -> bytes:
    """Each panel takes at most as many series as there are colours."""
    picture = Image.new("RGB", (WIDTH, TOP + PANEL * len(panels)), PAPER)
    pen = ImageDraw.Draw(picture)
    pen.text((40, 28), title, INK, ImageFont.load_default(36))
    for number, (heading, series) in enumerate(panels.items()):
        _panel(pen, TOP + PANEL * number, heading, periods, series)
    picture.save(png := BytesIO(), "PNG")
    return png.getvalue()
