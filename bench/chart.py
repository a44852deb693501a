"""Draws the speed-ups as an SVG bar chart."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

TITLE = "tfaot's speed-up over the fastest peer, at batch 1 in float32"
WIDTH = 760
# The room for the models' names, for the bars' labels, for the title and for the scale.
LEFT, RIGHT, TOP, BOTTOM = 130, 150, 68, 34
BAR, GAP = 16, 12
LEGEND_ENTRY = 100
MOST_TICKS = 8
COLOURS = ("#1f5fa8", "#7db4e6", "#d9822b", "#f0c088")
INK, FAINT = "#1f2328", "#d8dee4"


@dataclass(frozen=True)
class Bar:
    model: str
    threads: int
    speed_up: float
    peer: str


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" dy="0.35em" {style}>{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{colour}"/>'


def shapes(bars: Sequence[Bar], models: list[str], counts: list[int], bottom: int) -> Iterator[str]:
    longest = max(1, *(bar.speed_up for bar in bars))
    step = max(0.5, math.floor(2 * longest / MOST_TICKS))
    scale = (WIDTH - LEFT - RIGHT) / longest
    group = (bottom - TOP) / len(models)

    yield text(LEFT, 20, TITLE, 'font-size="15" font-weight="bold"')
    for index, count in enumerate(counts):
        x = LEFT + index * LEGEND_ENTRY
        yield box(x, 40, 12, 12, COLOURS[index % len(COLOURS)])
        yield text(x + 18, 46, f"{count} thread{'s' * (count > 1)}")
    for tick in (index * step for index in range(int(longest / step) + 1)):
        yield box(LEFT + tick * scale, TOP, 1, bottom - TOP, FAINT)
        yield text(LEFT + tick * scale, bottom + 14, f"{tick:g}", 'text-anchor="middle"')
    for index, model in enumerate(models):
        yield text(LEFT - 8, TOP + (index + 0.5) * group, model, 'text-anchor="end"')
    for bar in bars:
        index = counts.index(bar.threads)
        y = TOP + GAP / 2 + models.index(bar.model) * group + index * BAR
        yield box(LEFT, y, bar.speed_up * scale, BAR - 1, COLOURS[index % len(COLOURS)])
        label = f'<tspan font-weight="bold">{bar.speed_up:.2f}</tspan> over {bar.peer}'
        yield text(LEFT + max(bar.speed_up, 1) * scale + 6, y + BAR / 2, label)
    yield box(LEFT + scale, TOP, 1, bottom - TOP, INK)


def draw(bars: Sequence[Bar]) -> str:
    models = list(dict.fromkeys(bar.model for bar in bars))
    counts = sorted({bar.threads for bar in bars})
    bottom = TOP + len(models) * (len(counts) * BAR + GAP)
    size = f'width="{WIDTH}" height="{bottom + BOTTOM}" viewBox="0 0 {WIDTH} {bottom + BOTTOM}"'
    font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f"<title>{TITLE}</title>",
        box(0, 0, WIDTH, bottom + BOTTOM, "white"),
        *shapes(bars, models, counts, bottom),
        "</svg>\n",
    ]
    return "\n".join(lines)
