"""`python -m bench.scale [--soak MINUTES]`"""

import argparse
import tempfile
from pathlib import Path

from bench.scale.load import Size, measure
from bench.scale.soak import soak

USUAL, TENFOLD = Size(20, 2, 10_000), Size(200, 20, 100_000)


def _row(*cells: object) -> None:
    shown = [f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(shown), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    minutes = parser.parse_args().soak
    with tempfile.TemporaryDirectory() as temp:
        if minutes:
            for number, holdings in enumerate(soak(Path(temp), minutes)):
                if number == 0:
                    _row(*holdings)
                _row(*holdings.values())
            return
        usual, tenfold = measure(Path(temp, "1"), USUAL), measure(Path(temp, "10"), TENFOLD)
    _row("Measure", "Usual", "Ten times", "Ratio")
    for name, figure in usual.items():
        _row(name, figure, tenfold[name], tenfold[name] / figure if figure else "")


if __name__ == "__main__":
    main()
