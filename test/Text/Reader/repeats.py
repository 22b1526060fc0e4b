# A line that resembles an earlier one gives what it would give alone.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# RUN: %python %s

import itertools
import subprocess

HEAD = """
f { p = f32[2,2] parameter(0)  ROOT n = f32[2,2] negate(p) }
g { p = f32[2,2] parameter(0)  ROOT n = f32[2,2] abs(p) }
ENTRY e {
  x = f32[2,2] parameter(0)
  y = f32[2,2]{0,1} parameter(1)
  z = f32[4] parameter(2)
"""
FLIP = "f32[2,2] reverse(x), dimensions={0}"
NEGATE = "f32[2,2] negate(x)"
GROUPS = "f32[2,2] collective-broadcast(x), replica_groups=[2,2]<=[2,2]"
FAMILIES = [
    [
        FLIP,
        FLIP.replace("(x)", "(y)"),
        FLIP.replace("(x)", "(z)"),
        FLIP.replace("{0}", "{1}"),
        FLIP.replace("] ", "]{0,1} "),
        FLIP + "\n    , sharding={replicated}",
        FLIP + ", control-predecessors={y}",
    ],
    [
        NEGATE,
        NEGATE + ', metadata={op_name="a"}',
        NEGATE + ', metadata={op_name="b"}',
        NEGATE + ', metadata={ op_name = "b" }',
        NEGATE + ', metadata={op_name="a"}, backend_config="c"',
        NEGATE + ', metadata={op_name="a"}, unheard_of=1',
        NEGATE + ', backend_config=", metadata=", metadata={op_name="a"}',
    ],
    [GROUPS, GROUPS + "\n    T(1,0)"],
    ["f32[2,2] call(x), to_apply=f", "f32[2,2] call(x), to_apply=g"],
    ["f32[] constant(1)", "f32[] constant(1.0)", "f32[] constant(2)", "s32[] constant(1)"],
]


def read_last(*definitions):
    """Whether the last is accepted, and how it is then written."""
    names = ["before", "last"][-len(definitions) :]
    lines = "".join(f"  {name} = {text}\n" for name, text in zip(names, definitions, strict=True))
    done = subprocess.run(
        ["hlolite-opt"],
        input=f"{HEAD}{lines}  ROOT r = () tuple()\n}}\n",
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout.partition("last = ")[2]


refused = []
for family in FAMILIES:
    alone = {text: read_last(text) for text in family}
    refused += [text for text in family if alone[text][0] != 0]
    for before, last in itertools.product(family, repeat=2):
        if before not in refused:
            assert read_last(before, last) == alone[last], (before, last)
assert refused == [FLIP.replace("(x)", "(z)")], refused
