include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Codegen_Dialect : Dialect {
  let name = "codegen";
  let cppNamespace = "::tfaot::codegen";
  let summary = "A kernel's schedule, and the memory accesses of scheduled GPU code";
  let description = [{
    `choose-schedules` writes a `codegen.config` on each primitive of a kernel: the algorithm, and
    its tile sizes and splits. The emitters only read it. A config that is already there is checked
    and kept, so a schedule can be tuned by editing the IR.
  }];
  let discardableAttrs = (ins "::mlir::Attribute":$config, "::mlir::Attribute":$launch);
  let useDefaultAttributePrinterParser = 1;
}

class Codegen_Attr<string name, string attrMnemonic> : AttrDef<Codegen_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

class Codegen_Number<string parse> : AttrParameter<"int64_t", ""> {
  let parser = parse;
}
def Natural : Codegen_Number<"parseAtLeast($_parser, 0)">;
def Positive : Codegen_Number<"parseAtLeast($_parser, 1)">;
def PowerOfTwo : Codegen_Number<"parsePowerOfTwo($_parser)">;

//===-- CPU schedules -----------------------------------------------------------------------===//

def Codegen_CpuMapAttr : Codegen_Attr<"CpuMap", "cpu_map"> {
  let summary = "Vectorizes a map along its last axis";
  let description = [{
    The ops of `interleave` vectors take turns. Threads share chunks of `chunk` elements.
  }];
  let parameters = (ins PowerOfTwo:$lanes, Positive:$interleave, Positive:$chunk);
}

def Codegen_CpuCollapsedMapAttr : Codegen_Attr<"CpuCollapsedMap", "cpu_collapsed_map"> {
  let summary = "A `cpu_map` that first merges as many last axes as its dynamic strides allow";
  let parameters = (ins PowerOfTwo:$lanes, Positive:$interleave, Positive:$chunk);
}

def Codegen_CpuNarrowAttr : Codegen_Attr<"CpuNarrow", "cpu_narrow"> {
  let summary = "Vectorizes along the last two axes, as for pixels of three channels";
  let description = [{ Threads share chunks of about `chunk` elements. }];
  let parameters = (ins PowerOfTwo:$lanes, Positive:$chunk);
}

def Codegen_CpuTransposeAttr : Codegen_Attr<"CpuTranspose", "cpu_transpose"> {
  let summary = "A map in square blocks, which transposes the reads that run along another `axis`";
  let parameters = (ins PowerOfTwo:$lanes, Natural:$axis, PowerOfTwo:$block);
}

def Codegen_CpuRowReductionAttr : Codegen_Attr<"CpuRowReduction", "cpu_row_reduction"> {
  let summary = "Vectorizes along the last reduced axis, as for the rows of a softmax";
  let description = [{ `vectors` accumulators take the terms in turn. }];
  let parameters = (ins PowerOfTwo:$lanes, Positive:$vectors);
}

def Codegen_CpuWindowAttr : Codegen_Attr<"CpuWindow", "cpu_window"> {
  let summary = "Vectorizes along the last parallel axis, as for pooling and depthwise convolution";
  let description = [{
    It accumulates `vectors` of channels for each of `pixels` neighbours at once, and unrolls the
    last `unrolled_axes` of the reduction. Threads share chunks of `chunk` channels.
  }];
  let parameters = (ins PowerOfTwo:$lanes, Positive:$vectors, Positive:$pixels,
                        Natural:$unrolled_axes, Positive:$chunk);
}

def Codegen_CpuSerialAttr : Codegen_Attr<"CpuSerial", "cpu_serial"> {
  let summary = "Runs a serial loop for `vectors` of neighbouring points of its batch at once";
  let description = [{
    With one lane, its innermost sums and independent loops take up to `loop_lanes` iterations at
    once instead.
  }];
  let parameters = (ins PowerOfTwo:$lanes, PowerOfTwo:$vectors, PowerOfTwo:$loop_lanes);
}

def Codegen_MicrokernelAttr : Codegen_Attr<"Microkernel", "microkernel"> {
  let summary = "The accumulators that a GEMM holds in registers: rows by vectors of columns";
  let parameters = (ins Positive:$rows, Positive:$vectors, PowerOfTwo:$lanes);
}

def Codegen_CpuGemvAttr : Codegen_Attr<"CpuGemv", "cpu_gemv"> {
  let summary = "A contraction with one row";
  let description = [{ Each vector has `chains` accumulators, which take the terms in turn. }];
  let parameters = (ins Positive:$vectors, PowerOfTwo:$lanes, Positive:$chains);
}

def Codegen_CpuGemmAttr : Codegen_Attr<"CpuGemm", "cpu_gemm"> {
  let summary = "A matrix product, or a convolution as an implicit GEMM";
  let description = [{
    - A step multiplies `depth_per_step` of the last reduced axis for `taps_per_step` points of the
      others, so that its weights stay in the cache.
    - A task is `tiles_per_task` microkernel tiles, one below the other, which share those weights.
    - `keeps_rows`: neighbouring tasks have the same rows, rather than the same columns.
    - `follows_lines`: no tile crosses the end of the last row axis, so its rows are evenly spaced.
    - `prefetches_result`: the result is too large for the cache.
    - `gemv` runs instead if a dynamic number of rows turns out to be 1.
  }];
  let parameters = (ins "MicrokernelAttr":$microkernel, Positive:$depth_per_step,
                        Positive:$taps_per_step, Positive:$tiles_per_task, "bool":$keeps_rows,
                        "bool":$follows_lines, "bool":$prefetches_result,
                        OptionalParameter<"CpuGemvAttr">:$gemv);
}

def Codegen_CpuInt8GemmAttr : Codegen_Attr<"CpuInt8Gemm", "cpu_int8_gemm"> {
  let summary = "A contraction with `quads`, by dot products";
  let description = [{
    - A task is `tiles_per_task` microkernel tiles, one below the other, over the whole reduction.
    - `prefetches_weights`: they are too large for the cache, so a task fetches those of the next.
    - `unrolls_epilogue`: a whole tile runs it on its registers, rather than after the task's last.
    - `winograd`: a row is two neighbouring outputs of a convolution, by F(2, 3).
  }];
  let parameters = (ins "MicrokernelAttr":$microkernel, Positive:$tiles_per_task,
                        "bool":$prefetches_weights, "bool":$unrolls_epilogue,
                        "bool":$winograd);
}

def Codegen_CpuWinogradAttr : Codegen_Attr<"CpuWinograd", "cpu_winograd"> {
  let summary = "A convolution by Winograd's algorithm";
  let description = [{
    - A tile of the image has `height` by `width` inputs, and is one row of the microkernel.
    - The inputs of up to `tiles_per_block` tiles are transformed together.
    - A step multiplies `channels_per_step` channels.
    - `keeps_weights`: a thread keeps all the weights that it has transformed, not just one step's.
  }];
  let parameters = (ins Positive:$height, Positive:$width, "MicrokernelAttr":$microkernel,
                        Positive:$tiles_per_block, Positive:$channels_per_step,
                        "bool":$keeps_weights);
}

def Codegen_LookUpOp : Op<Codegen_Dialect, "look_up", [Pure, AllTypesMatch<["places", "result"]>]> {
  let summary = "A vector of bytes from the constant table of 256 at an address";
  let arguments = (ins AnyType:$table, AnyType:$places);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$table `[` $places `]` attr-dict `:` type($table) `,` type($places)";
}

//===-- GPU schedules -----------------------------------------------------------------------===//

def Codegen_GpuPatchAttr : Codegen_Attr<"GpuPatch", "gpu_patch"> {
  let summary = "A work-item for each patch of neighbouring results: maps and windows";
  let description = [{
    A patch is `lanes` points along the last axis for each of `pixels` along the one before. The
    last `unrolled_axes` of the reduction are unrolled.
  }];
  let parameters = (ins PowerOfTwo:$group_size, PowerOfTwo:$lanes, Positive:$pixels,
                        Natural:$unrolled_axes);
}

def Codegen_GpuReductionAttr : Codegen_Attr<"GpuReduction", "gpu_reduction"> {
  let summary = "Several work-items for each result, and a tree in shared memory: also for GEMV";
  let description = [{
    A work-group has `slices` items for each of `patches` patches of `lanes` results. A slice takes
    `run` neighbouring terms at once. With `adjacent_slices`, neighbouring items work on one patch.
  }];
  let parameters = (ins PowerOfTwo:$patches, PowerOfTwo:$slices, PowerOfTwo:$lanes,
                        PowerOfTwo:$run, "bool":$adjacent_slices);
}

def Codegen_StagingAttr : Codegen_Attr<"Staging", "staging"> {
  let summary = "How an operand of a GEMM is copied to shared memory";
  let description = [{
    A work-item fetches `width` elements at once, which are neighbours `along_depth` or else along
    the operand's own side of the tile.
  }];
  let parameters = (ins "bool":$along_depth, PowerOfTwo:$width);
}

def Codegen_GpuGemmAttr : Codegen_Attr<"GpuGemm", "gpu_gemm"> {
  let summary = "A work-group for each tile of a matrix product or an implicit GEMM";
  let description = [{
    A work-group has `slices` sets of `row_items` by `column_items` items, and each item has
    `rows_per_item` by `columns_per_item` accumulators. The slices share the `depth` terms of a step.
    If `compensated`, each accumulator has a running total beside it.
  }];
  let parameters = (ins PowerOfTwo:$row_items, Positive:$rows_per_item, PowerOfTwo:$column_items,
                        PowerOfTwo:$columns_per_item, PowerOfTwo:$slices, PowerOfTwo:$depth,
                        "StagingAttr":$left, "StagingAttr":$right, Positive:$shared_elements,
                        "bool":$compensated);
}

def Codegen_GpuWinogradAttr : Codegen_Attr<"GpuWinograd", "gpu_winograd"> {
  let summary = "A 3 x 3 convolution by Winograd's F(2 x 2, 3 x 3)";
  let parameters = (ins Positive:$rows_per_item, Positive:$shared_elements);
}

def Codegen_GpuSerialAttr : Codegen_Attr<"GpuSerial", "gpu_serial"> {
  let summary = "A work-item for each point of a serial loop's batch";
  let parameters = (ins PowerOfTwo:$group_size);
}

def Codegen_GpuGroupAttr : Codegen_Attr<"GpuGroup", "gpu_group"> {
  let summary = "A work-group for each tile of a `prim.group`; every member uses all of its items";
  let parameters = (ins PowerOfTwo:$group_size);
}

def Codegen_LaunchAttr : Codegen_Attr<"Launch", "launch"> {
  let summary = "How a scheduled function is launched: one group covers `tile` of the extents";
  let parameters = (ins Positive:$group_size, ArrayRefParameter<"int64_t">:$tile);
  let assemblyFormat = "`<` `group_size` `=` $group_size `,` `tile` `=` `[` $tile `]` `>`";
}

//===-- GPU memory --------------------------------------------------------------------------===//
// An access names a buffer and an offset in bytes. The buffer is a parameter of the function or an
// array of shared memory, never a computed value, so a back end needs no addresses.

class Codegen_AccessOp<string mnemonic, list<Trait> traits> : Op<Codegen_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

def Codegen_OffsetOp : Codegen_AccessOp<"offset", [Pure]> {
  let summary = "The offset in `buffer` that lies `count` elements beyond `base`";
  let arguments = (ins AnyType:$buffer, Index:$base, AnySignlessInteger:$count, TypeAttr:$element);
  let results = (outs Index:$result);
  let assemblyFormat =
      "$buffer `[` $base `]` `+` $count `x` $element attr-dict `:` type($buffer) `,` type($count)";
  let hasFolder = 1;
}

def Codegen_LoadOp : Codegen_AccessOp<"load", [MemoryEffects<[MemRead]>]> {
  let arguments = (ins AnyType:$buffer, Index:$offset, I32Attr:$alignment);
  let results = (outs AnyType:$result);
  let assemblyFormat =
      "$buffer `[` $offset `]` `align` $alignment attr-dict `:` type($buffer) `->` type($result)";
}

def Codegen_StoreOp : Codegen_AccessOp<"store", [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins AnyType:$value, AnyType:$buffer, Index:$offset, I32Attr:$alignment);
  let assemblyFormat = [{
    $value `,` $buffer `[` $offset `]` `align` $alignment attr-dict `:` type($value) `,`
    type($buffer)
  }];
}
