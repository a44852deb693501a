"""A run's time against the fastest peer's, and with dynamic shapes against static ones."""

import statistics
from collections.abc import Iterable, Mapping, Sequence

from bench import chart
from bench.cache import cached_batch
from bench.context import TFAOT, Contest, Context, tfaot_turn
from bench.markdown import MISSING, figure, notes, row, table, verdict
from bench.race import TIE, lead, race, ratio

MEAN_SPEED_UP = 1.3
BATCH = 16
MAX_DYNAMIC_COST = 1.15

BATCH_AXES = (0,)
IMAGE_SIZE = {"image size": (1, 2)}
SEQUENCE_LENGTH = {"sequence length": (1,)}
# The models whose batch can be dynamic, and what else can.
DYNAMIC_SIZES: dict[str, Mapping[str, Sequence[int]]] = {
    "resnet50": IMAGE_SIZE,
    "mobilenet_v2": IMAGE_SIZE,
    "efficientnet_b0": IMAGE_SIZE,
    "bert_base": SEQUENCE_LENGTH,
    "lstm": SEQUENCE_LENGTH,
    "unet": IMAGE_SIZE,
    "lapsrn_x4": IMAGE_SIZE,
    "face_mask_ssd": {},
}
# A batch of it is 3,500 GFLOP, which is half an hour for all the rounds.
TOO_LONG_TO_BATCH = "lapsrn_x4"


def print_contests(title: str, context: Context, contests: Iterable[Contest]) -> list[chart.Bar]:
    engines = [TFAOT, *(peer.name for peer in context.peers)]
    table(f"{title}, ms", "Model", "Threads", *engines, "Speed-up", f"At least {TIE}")
    bars, remarks = [], []
    for contest in contests:
        name, times = contest.case.name, contest.times
        figures = {peer: f"({figure(ms)})" for peer, ms in contest.outclassed.items()}
        figures |= {engine: figure(statistics.median(ms)) for engine, ms in times.items()}
        cells = [figures.get(engine, MISSING) for engine in engines]
        if len(times) > 1:
            peer, speed_up = lead(times, TFAOT)
            bars.append(chart.Bar(name, contest.threads, speed_up, peer))
            row(name, contest.threads, *cells, f"{speed_up:.2f}", verdict(speed_up >= TIE))
        else:
            row(name, contest.threads, *cells, MISSING, MISSING)
        remarks += [f"{peer} on {name}: {reason}" for peer, reason in contest.absent.items()]
        if contest.outclassed:
            remarks.insert(0, "A time in brackets is from tuning. It was too slow to take turns.")
    notes(remarks)
    return bars


def latency(context: Context) -> None:
    contests = (context.contest(c, threads) for c in context.cases for threads in context.threads)
    bars = print_contests("Batch 1", context, contests)
    if not bars:
        return
    table("Over all models", "Threads", "Geometric mean", f"At least {MEAN_SPEED_UP}")
    for threads in context.threads:
        mean = statistics.geometric_mean(bar.speed_up for bar in bars if bar.threads == threads)
        row(threads, f"{mean:.2f}", verdict(mean >= MEAN_SPEED_UP))
    if context.chart:
        context.chart.write_text(chart.draw(bars))


def batch(context: Context) -> None:
    contests = (
        context.contest(cached_batch(case, BATCH), max(context.threads), BATCH_AXES)
        for case in context.cases
        if case.name in DYNAMIC_SIZES and case.name != TOO_LONG_TO_BATCH
    )
    print_contests(f"Batch {BATCH}, which tfaot compiles open", context, contests)


def dynamic_sizes(context: Context) -> None:
    threads = max(context.threads)
    columns = "Open", "Fixed, ms", "Open, ms", "Ratio", f"At most {MAX_DYNAMIC_COST}"
    table(f"Open sizes against fixed, threads: {threads}", "Model", *columns)
    for case in context.cases:
        if case.name not in DYNAMIC_SIZES:
            continue
        sizes = {"batch": BATCH_AXES, **DYNAMIC_SIZES[case.name]}
        turns = {
            size: tfaot_turn(context.compile(case, axes), case, threads)
            for size, axes in {"fixed": (), **sizes}.items()
        }
        times = race(turns, context.rules)
        for size in sizes:
            cost = ratio(times, size, "fixed")
            cells = [figure(statistics.median(times[name])) for name in ("fixed", size)]
            row(case.name, size, *cells, f"{cost:.2f}", verdict(cost <= MAX_DYNAMIC_COST))
