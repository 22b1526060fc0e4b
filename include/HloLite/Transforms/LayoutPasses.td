// The companions of reduce-decompose in the layout pipeline.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_TRANSFORMS_LAYOUTPASSES_TD
#define HLOLITE_TRANSFORMS_LAYOUTPASSES_TD

include "HloLite/Transforms/PassBase.td"

def BitcastDecomposePass : HloLite_Pass<"bitcast-decompose"> {
  let summary = "Spell out the transposes that a fused bitcast hides";
  let description = [{
    Outside a fusion a bitcast is free. Inside one it is expensive to generate
    code for, unless it is a plain reshape in memory. Afterwards each bitcast in
    a fusion body is such a reshape, with a transpose before or after it where
    one is needed. None of the steps moves data, and there are as few as can be.

        [6,6]{1,0} -> bitcast [6,6]{0,1}   =>   transpose [6,6]{0,1}
        [4,6]{0,1} -> bitcast [24]{0}      =>   transpose [6,4]{1,0} -> bitcast [24]{0}
        [4,6]{0,1} -> bitcast [3,8]{0,1}   =>   transpose [6,4]{1,0} -> bitcast [8,3]{1,0} -> transpose [3,8]{0,1}

    A neighbouring transpose that moves no data is taken in where that saves a
    step, down to nothing where the two cancel. That is not done if either op has
    a control edge, a sharding, frontend attributes or a `backend_config`.

    The bitcast keeps its name and attributes; where it becomes one transpose,
    that gets them. The other steps get its metadata. Its control predecessors go
    before the first step, and its control successors after the last. Its
    sharding goes to the last step, and to all if it refers to no dimension.

    Bitcasts of tuples and of dynamic shapes are left alone. So are, and counted
    in `bitcasts-left`, those that change the element type or count, those
    whose tiles, element size or memory space would make the rewrite untrue, and
    those with an unknown attribute that would clash with the transpose's own.
  }];
  let options = [HloLite_ThreadsOption];
  let statistics = [
    Statistic<"numDecomposed", "bitcasts-decomposed",
              "Bitcasts that were rewritten">,
    Statistic<"numComposed", "transposes-composed",
              "Neighbouring transposes that were taken in">,
    Statistic<"numLeft", "bitcasts-left",
              "Expensive bitcasts that no transposes and reshape can express">
  ];
}

def ReshapeDecomposePass : HloLite_Pass<"reshape-decompose"> {
  let summary = "Turn each reshape into a bitcast and the copies it needs";
  let description = [{
    Afterwards no reshape is left outside a fusion. Each is a bitcast, with a copy
    only where the layouts need one, and two only where one cannot do. As in XLA,
    one copy goes after the bitcast by preference.

        [4,6]{1,0} -> reshape [24]{0}      =>   bitcast [24]{0}
        [4,6]{1,0} -> reshape [3,8]{0,1}   =>   bitcast [3,8]{1,0} -> copy {0,1}
        [4,6]{0,1} -> reshape [24]{0}      =>   copy {1,0} -> bitcast [24]{0}
        [4,6]{0,1} -> reshape [3,8]{0,1}   =>   copy {1,0} -> bitcast [3,8]{1,0} -> copy {0,1}

    Tiles, element size and memory space count: the bitcast never changes them.
    Where tiles do not line up, the arrays between the two copies have none.

    The bitcast gets the name and attributes of the reshape, and the copies its
    metadata. Its control predecessors go before the first step, and its control
    successors after the last. A copy before the bitcast gets the sharding only
    if that refers to no dimension.

    In a module that is [past copy insertion](../HloText.md#values-and-buffers),
    a copy also follows where the result or the operand may be overwritten.

    Reshapes of dynamic or sparse arrays, and those that change the precision,
    are left alone and counted in `reshapes-left`.
  }];
  let options = [HloLite_ThreadsOption];
  let statistics = [
    Statistic<"numDecomposed", "reshapes-decomposed",
              "Reshapes that became bitcasts">,
    Statistic<"numCopies", "copies-added", "Copies that the layouts needed">,
    Statistic<"numLeft", "reshapes-left", "Reshapes that no bitcast can express">
  ];
}

def NamedCsePass : Pass<"named-cse"> {
  let summary = "Merge ops that are equal but for their names";
  let description = [{
    Each instruction has its own name, so stock `-cse` merges nothing. This pass
    sets names and metadata aside, runs `-cse` as a nested pipeline, and gives the
    survivors theirs back, also if that run fails. The first of equal ops
    survives, under its own name. Dead ops without an effect are removed.

        a = add(x, y)
        b = add(y, x)          =>   a = add(x, y)
        c = multiply(a, b)          c = multiply(a, a)

    Commutative operands match in either order, and constants by bits and layout.
    Callees match if they are equal in structure; a private one that loses its
    last caller is removed.

    Never merged are ops with a side effect, at any depth of calls, or with a
    control edge; async starts; `{...}` constants; parameters; and ops that differ
    in layout, sharding, `backend_config` or frontend attributes. In a module that is
    [past copy insertion](../HloText.md#values-and-buffers), neither are values
    that need a buffer of their own.

    It works on any function-like op and the regions in it. As with `-cse`, two
    ops that only read memory merge if nothing writes between them. With
    `ignore-attrs`, other dialects can use it for their own names:

        mlir-opt -p 'builtin.module(named-cse{ignore-attrs=debug.name})'

    Nested on a function, as in `func.func(named-cse)`, it cannot see callees or
    callers. Ops then need the same callee and the `pure` mark to merge, and the
    thread is the one that the function names.
  }];
  let options = [
    HloLite_ThreadsOption,
    ListOption<"ignoredAttrs", "ignore-attrs", "std::string",
               "More attributes that only name or describe an op">
  ];
  let statistics = [
    Statistic<"numMerged", "ops-merged", "Ops that an equal one replaced">,
    Statistic<"numDead", "dead-ops-removed", "Ops that had no use and no effect">,
    Statistic<"numRemoved", "computations-removed",
              "Computations that lost their last caller">
  ];
}

#endif // HLOLITE_TRANSFORMS_LAYOUTPASSES_TD
