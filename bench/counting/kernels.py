"""Prints what each kernel of a model does."""

from collections import Counter

from bench.counting.chips import Chip
from bench.counting.runs import Launches, Model, share
from bench.markdown import figure, notes, row, table

CLASSES = {
    "multiply_add": "FMA",
    "float": "Float",
    "integer": "Int",
    "global_load": "GLd",
    "global_store": "GSt",
    "local_load": "LLd",
    "local_store": "LSt",
    "scalar": "Scalar",
    "wait": "Wait",
}
LEGEND = (
    "Lanes: instructions in millions over all launches, each once for every lane of its wave",
    "Useful: the plan's multiply-adds in contractions ÷ Lanes",
    "FMA to Wait: classes in percent of Lanes; G and L are global and local memory",
    "Loop: the main loop's share of Lanes. Loop FMA: the multiply-adds' share of that loop",
    "Segments: global bytes used ÷ touched. Conflicts: local cycles lost ÷ all",
    "Occupancy: an estimate of the waves that fit on a compute unit, of the most that it can hold",
)
NOTHING = "-"


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1%}"


def span(values: list[int]) -> str:
    return str(values[0]) if len(set(values)) == 1 else f"{min(values)} to {max(values)}"


def work_cells(model: Model, chip: Chip, launches: Launches) -> list[str]:
    lanes = launches.lanes()
    useful = model.planned_multiply_adds(chip, launches.contractions.kernels)
    return [
        figure(lanes.total() / 1e6),
        f"{useful / lanes.total():.3f}" if useful else NOTHING,
        *(f"{100 * lanes[kind] / lanes.total():.1f}" for kind in CLASSES),
        percent(share(launches.lanes("main_loop").total(), lanes.total())),
        percent(launches.multiply_add_share("main_loop")),
        percent(launches.segment_use),
        percent(launches.conflict_share),
    ]


def resource_cells(model: Model, chip: Chip, launches: Launches) -> list[object]:
    first = launches.records[0]
    used = model.registers(chip)[first["kernel"]]
    size, local_bytes = first["group_size"], first["local_bytes"]
    return [
        span(launches.values("groups")),
        size,
        local_bytes,
        used.vectors if chip.runs_ptx else f"{used.vectors}v {used.scalars}s",
        used.spilled_bytes,
        f"{chip.occupancy(size, local_bytes, used.vectors, used.scalars):.0%}",
    ]


def print_kernels(model: Model, chip: Chip) -> None:
    run = model.run(chip)
    resources = "Groups", "Group size", "Local bytes", "Registers", "Spills", "Occupancy (est.)"
    work = "Lanes", "Useful", *CLASSES.values(), "Loop", "Loop FMA", "Segments", "Conflicts"
    table(f"{model.name} on {chip.label}", "Kernel", "Launches", *resources, *work, "Shapes")
    for kernel in run.launches.kernels:
        launches = run.launches.of([kernel])
        cells = [*resource_cells(model, chip, launches), *work_cells(model, chip, launches)]
        row(kernel, len(launches.records), *cells, model.profile(chip)[kernel]["shapes"])
    if count := len(run.launches.records):
        row("all", count, *[""] * len(resources), *work_cells(model, chip, run.launches), "")
    notes([f"Host waits: {run.waits}"])


def print_listing(model: Model, chip: Chip, kernel: str) -> None:
    """Its instructions, of which those in the main loop have a star."""
    listings = [record["listing"] for record in model.run(chip).launches.of([kernel]).records]
    if not listings:
        raise SystemExit(f"error: {model.name} launches no kernel named '{kernel}'")
    print(f"\n### {kernel} of {model.name} on {chip.label}\n\n```")
    print(f"{'waves':>12} {'segments':>8} {'conflicts':>9}")
    for same in zip(*listings, strict=True):
        sums: Counter[str] = Counter()
        for line in same:
            sums.update({field: n for field, n in line.items() if field != "text"})
        segments = percent(share(sums["used_bytes"], sums["touched_bytes"]))
        conflicts = percent(share(sums["conflict_cycles"], sums["local_cycles"]))
        star = "*" if sums["in_main_loop"] else " "
        print(f"{sums['issues']:>12} {segments:>8} {conflicts:>9} {star} {same[0]['text']}")
    print("```")
