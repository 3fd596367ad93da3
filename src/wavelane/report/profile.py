"""What `wavelane profile` shows."""

from collections.abc import Iterator

from wavelane.profiles.record import ProfileRecord
from wavelane.report.terminal import Line


def profile_lines(profile: ProfileRecord) -> Iterator[Line]:
    yield [f"{profile.kernel} on {profile.gpu}: {profile.seconds * 1e6:,.2f} µs, {profile.cycles:,} cycles"]
    yield from (
        [f"{each.name}: {each.sentence} {each.place or ''} {each.weight:.2f}"] for each in profile.problems
    )
    yield from ([note] for note in profile.notes)
