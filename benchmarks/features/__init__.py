"""Every page, API route, command and documented Python call, on sites of three sizes.

It prints a Markdown table of them all, and its rows are the targets and whatever misses one.
A request's time is the median of 3 over HTTP, of 11 for an annotator, and of fewer if it is slow.

- No request takes over 300 ms at 800,000 words. The agreement report is apart, with its tables and
  the datasheet that holds them, and so is whatever hashes a password.
- An annotator's requests cost the same at 8 million words. To allow for noise, that is at most a
  quarter more, and 2 ms. Search is apart, as are two routes that no page calls: the list of every
  ruling, and feedback with its count.

Left to other benchmarks: importing a corpus (`exchange`), `select-features` (`selection`), and past
the small size training (`tagger`, `learning`) and `wifaq agreement` (`reports`). Not run at
8 million words: whatever trains, the consistency review too, and tagging from Python, which
`wifaq tag` stands for. One experiment and `Tagger.tag` run only at the small size, and the
transformer does not run at all.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from benchmarks.features.sizes import Size, Timing
from benchmarks.harness import Row

MOST_GROWTH: Final = 1.25
NOISE: Final = 0.002  # seconds

Timings = Mapping[Size, Mapping[str, Timing]]


def run(data: Path, scale: float = 1.0) -> Iterator[Row]:
    from benchmarks.sites import facts_of, in_own_process, kept_site

    timings = {}
    for size in Size:
        kept = kept_site(data, max(round(size * scale), Size.SMALL))
        facts = facts_of(kept)
        yield Row(f"distinct words among {facts.words:,}", facts.distinct_words, "")
        timings[size] = {each.feature: each for each in in_own_process(_measure, kept, size)}
    print(*_table(timings), sep="\n")
    yield from _targets(timings)


def _measure(kept: Path, size: Size) -> list[Timing]:
    from benchmarks.features.commands import time_commands, time_demo
    from benchmarks.features.library import time_library
    from benchmarks.sites import Site, open_quietly

    with Site.serving(kept, "--no-worker") as site, TemporaryDirectory() as name:
        open_quietly(site.home)
        from benchmarks.features.over_http import time_site

        folder = Path(name)
        return [
            Timing("wifaq serve, until it answers", site.start_seconds),
            *([time_demo(folder)] if size == Size.SMALL else []),
            *time_commands(site, size, folder),
            *time_site(site, size),
            *time_library(folder / "gold.jsonl", folder / "news.model", size),
        ]


def _table(timings: Timings) -> Iterator[str]:
    yield f"| Milliseconds | {' | '.join(f'{size:,} words' for size in Size)} | Growth at 10x |"
    yield "|---" * (len(Size) + 2) + "|"
    for feature in timings[Size.SMALL]:
        found = [timings[size].get(feature) for size in Size]
        cells = [f"{1000 * each.seconds:,.0f}" if each else "" for each in found]
        _small, medium, large = found
        growth = f"{large.seconds / medium.seconds:.1f}" if medium and large else ""
        yield f"| `{feature}` | {' | '.join(cells)} | {growth} |"


def _targets(timings: Timings) -> Iterator[Row]:
    small, medium, large = (timings[size] for size in Size)
    for feature in small.keys() - medium.keys():
        if limit := small[feature].limit:
            yield Row(feature, small[feature].seconds, "s", target=limit)
    limited = [
        Row(f"{each.feature} at 800,000 words", 1000 * each.seconds, "ms", target=1000 * each.limit)
        for each in medium.values()
        if each.limit
    ]
    yield from _worst("requests within their limit", limited)
    flat = [
        Row(
            f"{each.feature} at 8 million, beside 800,000",
            1000 * large[each.feature].seconds,
            "ms",
            peer=1000 * each.seconds,
            target=1000 * (MOST_GROWTH * each.seconds + NOISE),
        )
        for each in medium.values()
        if each.flat
    ]
    yield from _worst("annotators' requests that cost the same", flat)


def _worst(figure: str, rows: list[Row]) -> Iterator[Row]:
    """How many meet their targets, then each that misses, or else the one that comes nearest."""
    missed = [row for row in rows if row.missed]
    yield Row(figure, len(rows) - len(missed), "", target=len(rows), higher_is_better=True)
    yield from missed or [max(rows, key=lambda row: row.measured / (row.target or 1))]
