# A module of many batches and pieces is read and written like a small one.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# RUN: %python %s

import re
import subprocess

COUNT, LENGTH = 700, 100


def run(text, *flags):
    """Gives the same with and without threads."""
    threaded, alone = (
        subprocess.run(["hlolite-opt", *flags, *more], input=text, capture_output=True, text=True)
        for more in ([], ["--mlir-disable-threading"])
    )
    assert (threaded.stdout, threaded.stderr) == (alone.stdout, alone.stderr)
    return threaded


def computation(i):
    links = "".join(f"  x{i}.{k + 1} = f32[] negate(x{i}.{k})\n" for k in range(LENGTH))
    last = f"call(x{i}.{LENGTH}), to_apply=g{i - 1}" if i else f"abs(x0.{LENGTH})"
    head = f"{'ENTRY ' * (i == COUNT - 1)}g{i} {{\n  x{i}.0 = f32[] parameter(0)\n"
    return f"{head}{links}  ROOT r{i} = f32[] {last}\n}}\n\n"


hlo = "HloModule large\n\n" + "".join(map(computation, range(COUNT)))
assert run(hlo).stdout == hlo

# Each instruction is located where its name is.
located = run(hlo, "--emit=mlir", "--mlir-print-debuginfo", "--mlir-print-local-scope").stdout
places = re.findall(r'name = "([^"]+)"}.* loc\("<stdin>":(\d+):(\d+)\)', located)
lines = hlo.split("\n")
assert len(places) == COUNT * (LENGTH + 2)
for name, line, column in places:
    assert lines[int(line) - 1][int(column) - 1 :].startswith(f"{name} = "), name

# Fresh names are unique in the whole module, and a warning is given once.
mlir = run(hlo, "--emit=mlir").stdout
result = run(re.sub(r'hlolite\.name = "[^"]+"', "my.note", mlir), "--emit=hlo")
assert len(set(re.findall(r"(\S+) = f32", result.stdout))) == len(places)
assert result.stderr.count("warning: HLO has no place for the attribute") == 1

# Errors come in the order of the text, and leave nothing written.
spoiled = ["x0.1", "x350.1", "x699.1"]
for name in spoiled:
    named = f'hlolite.name = "{name}"'
    mlir = mlir.replace(named, f'hlolite.metadata = "{{", {named}')
result = run(mlir, "--emit=hlo")
assert result.returncode == 1 and not result.stdout
assert re.findall(r"error: (\S+) has ", result.stderr) == spoiled

# One huge computation is cut into pieces too, with operands, parameters and edges across the cuts.
SIZE = 10_000
body = "".join(
    f"  y{k + 1} = f32[] add(y{k}, p{k // 100}), control-predecessors={{y{k // 2}}}\n"
    if k % 100
    else f"  p{k // 100} = f32[] parameter({k // 100 + 1})\n  y{k + 1} = f32[] abs(y{k // 3})\n"
    for k in range(SIZE)
)
hlo = (
    "HloModule huge\n\nENTRY e {\n  y0 = f32[] parameter(0)\n"
    f"{body}  ROOT r = f32[] abs(y{SIZE})\n}}\n\n"
)
assert run(hlo).stdout == hlo
mlir = run(hlo, "--emit=mlir").stdout
assert run(mlir, "--emit=hlo").stdout == hlo
