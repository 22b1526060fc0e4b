# Times the main job against jaxlib's parser and printer, on the given dumps or dump folders.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jaxlib.xla_client import hlo  # type: ignore[attr-defined]

ROUNDS = 9


def list_modules(dump: Path) -> list[Path]:
    if not dump.is_dir():
        return [dump]
    return [path for path in dump.glob("*.txt") if path.read_text().startswith("HloModule")]


def with_xla(modules: list[Path], output: Path) -> None:
    """Less than the main job: jaxlib's public API has neither the verifier nor the pass."""
    options = hlo.HloPrintOptions()
    options.print_large_constants = True
    for module in modules:
        text = hlo.hlo_module_from_text(module.read_text()).to_string(options)
        (output / module.name).write_text(text)


def with_hlolite(dump: Path, output: Path) -> None:
    passes = ["-async-canonicalize", "-reduce-decompose"]
    target = output if dump.is_dir() else output / dump.name
    command: list[str | Path] = ["build/bin/hlolite-opt", dump, *passes, "-o", target]
    subprocess.run(command, check=True, capture_output=True)


def seconds(job: Callable[[Path], None], modules: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        job(Path(folder))
        elapsed = time.perf_counter() - start
        if {path.name for path in Path(folder).iterdir()} != {path.name for path in modules}:
            sys.exit("the two did not write the same files")
        return elapsed


def main() -> None:
    print("| Dump | Modules | MB | XLA | HloLite | Times faster |\n|---|---|---|---|---|---|")
    for dump in map(Path, sys.argv[1:]):
        modules = list_modules(dump)
        jobs = partial(with_xla, modules), partial(with_hlolite, dump)
        pairs = [[seconds(job, modules) for job in jobs] for _ in range(ROUNDS)]
        xla, ours = (statistics.median(side) for side in zip(*pairs, strict=True))
        size = sum(module.stat().st_size for module in modules) / 1e6
        times = f"{xla:.3f} s | {ours:.3f} s | {xla / ours:.1f}"
        print(f"| {dump.stem} | {len(modules)} | {size:.1f} | {times} |")


if __name__ == "__main__":
    main()
