"""What a report adds to a game of a million rounds, and the time that the theorem library takes."""

from collections.abc import Iterator

from timing import SPECS, Run, paragraph, run_command


def section(run: Run) -> Iterator[str]:
    rounds, out = run.scaled(10**6), run.folder / "out"
    game = ["certify", SPECS / "sceptics" / "polynomial.toml", "--rounds", rounds, "--seed", run.seed, "--out", out]
    bare, drawn = (run_command([*game, *flags], 1)[0] for flags in (["--no-report"], []))
    size, specs = (out / "report.html").stat().st_size, len(list((SPECS / "theorems").rglob("*.toml")))
    alone, paired = (run_command(["prove", "--jobs", jobs, "--out", out], 1)[0] for jobs in (1, 2))
    yield paragraph(f"""{rounds:,} rounds take {bare:.1f} s without a report, and {drawn:.1f} s with one, of
        {size / 1_000:.0f} kB. The library's {specs} specs take {alone:.0f} s, or {paired:.0f} s with `--jobs 2`.""")
