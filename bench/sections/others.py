"""Models that no schedule was tuned on: more architectures, and the corpus's frozen graphs."""

import re
import statistics
from collections.abc import Iterable

from bench.cache import cached_case, cached_trained_case
from bench.case import Case
from bench.context import Context
from bench.markdown import row, table, verdict
from bench.models import OTHER_RECIPES
from bench.sections.speed import print_contests

MEAN_SPEED_UP = 1.5
MIN_TRAINED_SPEED_UP = 1.1


def race_all(title: str, context: Context, cases: Iterable[Case]) -> dict[int, list[float]]:
    """Returns the speed-ups for each count of threads."""
    contests = (context.contest(case, threads) for case in cases for threads in context.threads)
    bars = print_contests(title, context, contests)
    return {
        threads: [bar.speed_up for bar in bars if bar.threads == threads]
        for threads in sorted({bar.threads for bar in bars})
    }


def architectures(context: Context) -> None:
    names = filter(re.compile(context.match).search, OTHER_RECIPES)
    speed_ups = race_all("Other architectures", context, map(cached_case, names))
    table("Over these architectures", "Threads", "Geometric mean", f"At least {MEAN_SPEED_UP}")
    for threads, values in speed_ups.items():
        mean = statistics.geometric_mean(values)
        row(threads, f"{mean:.2f}", verdict(mean >= MEAN_SPEED_UP))


def corpus(context: Context) -> None:
    frozen = sorted(path.parent.name for path in context.corpus.glob("models/*/model.pb"))
    names = filter(re.compile(context.match).search, frozen)
    cases = (cached_trained_case(name, context.corpus) for name in names)
    speed_ups = race_all("Trained models", context, cases)
    columns = "Models", "Median", "Worst", f"At least {MIN_TRAINED_SPEED_UP}"
    table("Over the trained models", "Threads", *columns)
    for threads, values in speed_ups.items():
        cells = (f"{summary(values):.2f}" for summary in (statistics.median, min))
        row(threads, len(values), *cells, verdict(min(values) >= MIN_TRAINED_SPEED_UP))
