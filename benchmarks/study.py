"""Listing a study of 100 and of 1,000 copies of a bank, which keeps its digest as after a build.

python benchmarks/study.py BANK
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

from napari_slidebank import open_bank, study
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.studies.kept import keep_digest


def seconds(folder):
    started = time.perf_counter()
    study(folder)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bank", type=Path)
    parser.add_argument("--banks", type=int, default=100, help="in the smaller study")
    args, indexed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SLIDEBANK_HOME"] = scratch
        (folder := Path(scratch, "study")).mkdir()
        bank = Bank(shutil.copy(args.bank, scratch))
        started = time.perf_counter()
        keep_digest(bank)
        print(f"Making the digest: {time.perf_counter() - started:.2f} s")
        for start, count in ((0, args.banks), (args.banks, 10 * args.banks)):
            for number in range(start, count):
                shutil.copy(bank.path, folder / f"{number}.slidebank")
            first = seconds(folder) / (count - start)
            indexed.append(min(seconds(folder) for _ in range(3)))
            open_bank(folder / f"{start}.slidebank").set_has_tumor(False)
            changed = seconds(folder)
            print(
                f"{count} banks: {first:.3f} s a new one; {indexed[-1]:.2f} s indexed; {changed:.2f} s after a change"
            )
    print(f"Ten times the banks take {indexed[1] / indexed[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
