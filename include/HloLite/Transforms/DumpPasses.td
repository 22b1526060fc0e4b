// Passes for everyday work with dumps.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef HLOLITE_TRANSFORMS_DUMPPASSES_TD
#define HLOLITE_TRANSFORMS_DUMPPASSES_TD

include "HloLite/Transforms/PassBase.td"

def HloLite_OutputOption : Option<"output", "output", "std::string", "",
    "Write to this file, or with `-` to stdout, and not to stderr">;

def ApplyPatternsPass : HloLite_Pass<"apply-patterns"> {
  let summary = "Apply the rewrite rules in a PDLL or PDL file";
  let description = [{
    Applies the rules to all instructions, fused ones too, until none matches.

    ```pdll
    Pattern => replace op<hlolite.negate>(op<hlolite.negate>(x: Value)) with x;
    ```

        x -> negate -> negate -> user   =>   x -> user

    A replacement gets the name, metadata, sharding and control edges of the
    instruction that it replaces, and users see the type that they saw before.
    What a rule leaves unused is removed; what was unused before stays. Errors
    point into the file. [Patterns.md](../Patterns.md) has the details.
  }];
  let dependentDialects = ["::mlir::hlolite::HloLiteDialect",
                           "::mlir::pdl::PDLDialect",
                           "::mlir::pdl_interp::PDLInterpDialect"];
  let options = [
    Option<"file", "file", "std::string", "",
           "The rules: PDL if the name ends in `.mlir` or `.pdl`, else PDLL">,
    HloLite_ThreadsOption
  ];
  let statistics = [
    Statistic<"numRewrites", "rewrites", "Times that a rule was applied">
  ];
}

def ExtractPass : HloLite_Pass<"extract"> {
  let summary = "Cut one instruction out as a module of its own";
  let description = [{
    Leaves the instruction, `height` levels of its operands and the computations
    that these call. It becomes the root of the entry computation, wherever it
    stood, and the operands that were cut off become parameters with the same
    names, layouts and shardings.

        a -> b -> c -> d -> e   =>   parameter b -> c -> d      (name=d height=1)

    A start and its done are kept together, as one level; if a start is named,
    its done is the root. Control edges between the instructions that are kept
    stay. The header loses what it said about the old parameters and result.
  }];
  let options = [
    Option<"instructionName", "name", "std::string", "",
           "The instruction, with or without `%`">,
    Option<"height", "height", "int64_t", "0",
           "How many levels of operands to keep; -1 keeps all">,
    Option<"computationName", "computation", "std::string", "",
           "Where to look, if the name is in several computations">
  ];
}

def NormalizeNamesPass : HloLite_Pass<"normalize-names"> {
  let summary = "Name and order by structure, so that diff shows real changes";
  let description = [{
    Afterwards two modules that differed only in names are the same text.

        add.17 = add(p.1, multiply.16)   =>   add.kqzbtw = add(parameter.hcxrmd, multiply.vnsgpl)

    A name comes from the opcode, dimensions and attributes of the instruction.
    Instructions that agree in these, like those of repeated layers, are told
    apart by the parameters that last flowed into them. So an inserted
    instruction changes its own line and those of its users, and seldom more. It
    does renumber the look-alikes that follow it up to the next use of a
    parameter.

    Operands come before their users, from left to right, and computations in the
    order of their first call. A schedule stays as it is, and so does the order of
    side effects. The entry computation is called `main`, and the module
    `normalized`. Metadata stays, so add `-strip-metadata` if source lines have
    moved.

    In MLIR, other public functions keep their names, as do declarations and
    functions that are used outside any function. If one of them is called
    `main`, the entry is not.
  }];
}

def ReportDataMovementPass : HloLite_Pass<"report-data-movement"> {
  let summary = "List what only moves data, largest first";
  let description = [{
    Changes nothing. It lists, in all computations:

    - each `copy` and `copy-start`;
    - each `transpose` and `reshape` that is not a bitcast in memory;
    - each `bitcast` in a fusion that is not a plain reshape in memory.

    The size is that of the result, with the padding of its tiles. An instruction
    counts once, however often a loop runs it. The source is the `source_file` and
    `source_line` of the metadata, or else the innermost stack frame.

    JSON output is an object with `total_bytes` and `instructions`. Each of these
    has `name`, `opcode`, `computation`, `fused`, `bytes`, `from`, `to`,
    `op_name`, `source_file` and `source_line`; what is not known is null.
  }];
  let options = [
    Option<"format", "format", "std::string", "\"table\"",
           "`table` or `json`">,
    HloLite_OutputOption
  ];
}

def StripMetadataPass : HloLite_Pass<"strip-metadata"> {
  let summary = "Drop metadata and the stack-frame tables";
  let description = [{
    Removes what tells where instructions came from: each `metadata`, also inside
    a sharding, and the tables of files, functions and stack frames.

        add(a, b), metadata={op_name="f/add" stack_frame_id=2}   =>   add(a, b)
  }];
  let statistics = [
    Statistic<"numStripped", "ops-stripped", "Instructions that had metadata">
  ];
}

def ViewHloGraphPass : HloLite_Pass<"view-hlo-graph"> {
  let summary = "Draw the module for Graphviz, in HLO's notation";
  let description = [{
    Changes nothing, and writes a graph in the dot language to stderr. Each
    computation is a frame, and each instruction a box with its name, opcode and
    shape. Roots have a thick border. Dashed arrows lead from a computation to its
    callers, and red ones are control edges.

    In `hlolite-opt` this is also what `-view-op-graph` runs, and so it takes the
    options of MLIR's pass of that name. MLIR's own cuts layouts short, and loses
    the edges of each value with a dot in its name.
  }];
  let options = [
    Option<"maxLabelLen", "max-label-len", "unsigned", "60",
           "Cut shapes and attributes short after this many characters">,
    Option<"printAttrs", "print-attrs", "bool", "true", "Show attributes">,
    Option<"printResultTypes", "print-result-types", "bool", "true",
           "Show shapes">,
    Option<"printDataFlowEdges", "print-data-flow-edges", "bool", "true",
           "Draw an arrow from each operand">,
    Option<"printControlFlowEdges", "print-control-flow-edges", "bool", "false",
           "Draw a dotted arrow from each instruction to the next">,
    HloLite_OutputOption
  ];
}

#endif // HLOLITE_TRANSFORMS_DUMPPASSES_TD
