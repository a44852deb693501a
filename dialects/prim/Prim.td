include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Prim_Dialect : Dialect {
  let name = "prim";
  let cppNamespace = "::tfaot::prim";
  let summary = "The primitives that every op is lowered to and every target implements";
  let description = [{
    A primitive gives each element of its result as a formula of that element's indices, in
    `arith` and `math`, which may read any tensor anywhere. Transposing, slicing, padding and
    gathering are therefore all maps, and fusion is substitution.

    Whatever defines a tensor also names its dimensions, as `index` values, so shapes are ordinary
    scalar code. Scalar code outside a primitive runs on the host.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::func::FuncDialect"];
}

def Prim_Combiner : I32EnumAttr<"Combiner", "how a reduction combines elements", [
  I32EnumAttrCase<"Add", 0, "add">, I32EnumAttrCase<"Mul", 1, "mul">,
  I32EnumAttrCase<"Max", 2, "max">, I32EnumAttrCase<"Min", 3, "min">,
  I32EnumAttrCase<"UMax", 4, "umax">, I32EnumAttrCase<"UMin", 5, "umin">]> {
  let cppNamespace = "::tfaot::prim";
}

def Prim_IndexFunction : I32EnumAttr<"IndexFunction", "a function of two indices", [
  I32EnumAttrCase<"Div", 0, "div">, I32EnumAttrCase<"Mod", 1, "mod">,
  I32EnumAttrCase<"Broadcast", 2, "broadcast">]> {
  let cppNamespace = "::tfaot::prim";
}

def Prim_Nest : OpInterface<"Nest"> {
  let cppNamespace = "::tfaot::prim";
  let description = [{
    A loop nest that is parallel over `extents`.

    `body`, which a map lacks, takes those indices and then the ones of `reduction`, and yields what
    is accumulated. `epilogue` takes the parallel indices and the total, if there is one, and yields
    the element.

    With a `dest`, the result is `dest` with each element written at the place that `epilogue` names.
    No two places may be equal. `epilogue` may read the element that it replaces. Without a `dest`, the result has the shape `extents`.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::OperandRange", "getExtents">,
    InterfaceMethod<"", "::mlir::OperandRange", "getReduction">,
    InterfaceMethod<"", "::mlir::TypedValue<::mlir::RankedTensorType>", "getDest">,
    InterfaceMethod<"", "::mlir::Region &", "getBody">,
    InterfaceMethod<"", "::mlir::Region &", "getEpilogue">,
  ];
  let verify = [{ return ::tfaot::prim::verifyNest($_op); }];
}

def Prim_GridLoop : OpInterface<"GridLoop"> {
  let cppNamespace = "::tfaot::prim";
  let description = [{
    A loop that is parallel over `extents`, and updates tensors in place. `body` takes the indices
    and then a buffer for each of `inits`. The results are what the buffers hold at the end.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::OperandRange", "getExtents">,
    InterfaceMethod<"", "::mlir::OperandRange", "getInits">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getInitsMutable">,
    InterfaceMethod<"", "::mlir::Region &", "getBody">,
  ];
}

class Prim_Op<string mnemonic, list<Trait> traits = []> : Op<Prim_Dialect, mnemonic, traits>;

// A check inside a nest does not keep it alive: TensorFlow too skips what nothing uses.
class Prim_NestOp<string mnemonic, dag attributes = (ins), string prefix = "">
    : Prim_Op<mnemonic, [Prim_Nest, NoMemoryEffect, AttrSizedOperandSegments]> {
  let arguments = !con((ins Variadic<Index>:$extents, Variadic<Index>:$reduction,
                            Optional<AnyRankedTensor>:$dest), attributes);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region MaxSizedRegion<1>:$body, SizedRegion<1>:$epilogue);
  let assemblyFormat = prefix # [{
    ` ` `[` $extents `]` (`over` `[` $reduction^ `]`)? (`into` $dest^ `:` type($dest))?
    attr-dict-with-keyword `->` type($result) (`each` $body^)? $epilogue
  }];
}

def Prim_MapOp : Prim_NestOp<"map"> {
  let summary = "Computes each element by itself";
}

def Prim_ReduceOp : Prim_NestOp<"reduce", (ins Prim_Combiner:$combiner), "$combiner"> {
  let summary = "Combines values along axes or over a sliding window, in any order";
  let description = [{ `max` and `min` of floats give NaN if any value is NaN. }];
}

def Prim_ContractOp : Prim_NestOp<"contract", (ins UnitAttr:$packed, UnitAttr:$quads,
    UnitAttr:$unsigned_left, UnitAttr:$allows_winograd,
    OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$size_scale)> {
  let summary = "A sum of products: a matrix product or a convolution";
  let description = [{
    `body` yields two operands. The last parallel index, the column, is not used by the left one.
    Another is a row if the right operand does not use it, and otherwise a batch index.

    The operands have the accumulator's type. As in `linalg`, one that is stored in a narrower type
    is widened in `body`, by an op that also says whether it is signed: see `withoutWidening`.

    If `packed`, the right operand is read from panels: `kPanelWidth` neighbouring columns lie side
    by side, the last panel is filled up, and the last reduction index steps by that width.

    With `quads`, the operands are bytes and the sums are int32. The right one is signed, and so is
    the left one unless `unsigned_left`. In a panel, each column has `kQuad` neighbouring terms of
    the flattened reduction side by side, as dot-product instructions take them. Zeros fill the last.

    `allows_winograd` says that Winograd's algorithm is accurate for these weights.

    `size_scale` says that the op runs only if its dynamic dimensions are that many times their
    usual estimate, because a split-K form takes the smaller sizes.
  }];
}

def Prim_YieldOp : Prim_Op<"yield", [Pure, Terminator, AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<AnyType>:$values, Variadic<Index>:$place);
  let assemblyFormat = "($values^ `:` type($values))? (`at` `[` $place^ `]`)? attr-dict";
}

class Prim_GridLoopOp<string mnemonic>
    : Prim_Op<mnemonic, [Prim_GridLoop, NoMemoryEffect, AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<Index>:$extents, Variadic<AnyRankedTensor>:$inits);
  let results = (outs Variadic<AnyRankedTensor>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ` ` `[` $extents `]` `into` $inits `:` type($inits) `->` type($outputs) attr-dict-with-keyword
    $body
  }];
  let hasRegionVerifier = 1;
}

def Prim_SerialOp : Prim_GridLoopOp<"serial"> {
  let summary = "An algorithm that is parallel over a batch and serial inside";
  let description = [{ 
    `body` is scalar code, with `prim.load` and `prim.store` on the buffers. An `scf.parallel` in it
    has one axis. A loop that only adds up terms may add them in any order.
  }];
}

def Prim_GroupOp : Prim_GridLoopOp<"group"> {
  let summary = "Nests that are tiled and fused, so that each finds its input in the cache";
  let description = [{
    `extents` is a grid of tiles. The nests in `body`, the members, each compute one tile's part of
    a tensor. Their extents may depend on the tile.

    A member writes either into one of the group's buffers, and its result is then yielded, or into
    a `prim.empty` of static size, which lasts for one tile.
  }];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<Nest> getMembers() { return ::llvm::to_vector(getBody().getOps<Nest>()); }
  }];
}

def Prim_ForkOp : Prim_Op<"fork", [RecursiveMemoryEffects, RecursivelySpeculatable,
                                   NoRegionArguments]> {
  let summary = "A parallel and a serial form of one algorithm";
  let description = [{
    `parallel` is for a GPU, which is fast only with thousands of points at once, and `condition`
    says whether that form pays there. A CPU always runs `serial`. A fork stands in the host
    program, and counts as one primitive until `resolve-forks` replaces it.
  }];
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$parallel, SizedRegion<1>:$serial);
  let assemblyFormat =
      "$condition `->` type($outputs) `parallel` $parallel `serial` $serial attr-dict";
  let hasRegionVerifier = 1;
}

def Prim_KernelOp : Prim_Op<"kernel", [IsolatedFromAbove, Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "One primitive, in the form that a plan hands to the targets";
  let description = [{
    The arguments are flat tensors and then scalars, so every read, load and store has one index.
    The tensors that the primitive writes come first, as its `dest` or `inits`, and overlap no
    other. The body yields the primitive's results. Only a table of 256 bytes keeps its size.

    A nest has at least one parallel axis, and a reduction or contraction at least one reduced axis.
    A parallel extent is never 0 at run time, but a reduced one may be.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region SizedRegion<1>:$body);
  let extraClassDeclaration = [{
    ::mlir::Operation *getPrimitive();
    ::llvm::ArrayRef<::mlir::BlockArgument> getTensors();
    ::llvm::ArrayRef<::mlir::BlockArgument> getScalars();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

class Prim_ElementOf<string tensor, string element> : TypesMatchWith<
    "has the tensor's element type", tensor, element,
    "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">;

def Prim_ReadOp : Prim_Op<"read", [NoMemoryEffect, AttrSizedOperandSegments,
                                   Prim_ElementOf<"source", "result">]> {
  let summary = "An element of a tensor";
  let description = [{
    Where `guard` is false, the indices may be anything and the result is `fill`. Outside a
    primitive, a read waits for the device.
  }];
  let arguments = (ins AnyRankedTensor:$source, Variadic<Index>:$indices, Optional<I1>:$guard,
                       Optional<AnyType>:$fill);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` (`if` $guard^ `else` $fill `:` type($fill))? attr-dict
    `of` type($source)
  }];
  let hasVerifier = 1;
}

def Prim_LoadOp : Prim_Op<"load", [MemoryEffects<[MemRead]>, Prim_ElementOf<"buffer", "result">]> {
  let arguments = (ins AnyRankedTensor:$buffer, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$buffer `[` $indices `]` attr-dict `of` type($buffer)";
}

def Prim_StoreOp : Prim_Op<"store", [MemoryEffects<[MemWrite]>,
                                     Prim_ElementOf<"buffer", "value">]> {
  let arguments = (ins AnyType:$value, AnyRankedTensor:$buffer, Variadic<Index>:$indices);
  let assemblyFormat = "$value `,` $buffer `[` $indices `]` attr-dict `of` type($buffer)";
}

def Prim_CheckOp : Prim_Op<"check", [MemoryEffects<[MemWrite]>]> {
  let summary = "Fails the run unless a condition holds";
  let description = [{
    On the host it stops the run at once, and up to two `values` replace {0} and {1} in the message.
    A kernel goes on, so what follows a check there must be safe either way. `number` is its place
    among the manifest's messages. With `device_limit`, the input is valid but too large for this
    device, so the runtime may try another.
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$values,
                       DefaultValuedAttr<I32Attr, "0">:$number, UnitAttr:$device_limit);
  let assemblyFormat = "$condition `,` $message (`(` $values^ `)`)? attr-dict";
}

def Prim_CallOp : Prim_Op<"call", [MemoryEffects<[MemWrite]>]> {
  let summary = "Calls a function of runtime/library on the host";
  let description = [{
    The function gets each tensor with its shape and its `DType`, and only reads them. Calls keep
    their order. One that fails ends the run.
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyRankedTensor>:$tensors,
                       DenseI32ArrayAttr:$dtypes);
  let assemblyFormat = "$callee `(` $tensors `)` `dtypes` $dtypes attr-dict `:` type($tensors)";
  let hasVerifier = 1;
}

def Prim_PreserveOp : Prim_Op<"preserve", [MemoryEffects<[MemWrite]>]> {
  let summary = "Lets the runtime undo an update of a variable in place";
  let description = [{
    If `tensor` lies in the buffer of that variable of the state, the runtime copies some slices of
    it, and puts them back unless the run succeeds and assigns to the variable. `slices` has their
    numbers, as int64. One that is out of range is ignored. Only a CPU does this.
  }];
  let arguments = (ins AnyRankedTensor:$tensor, AnyRankedTensor:$slices, I64Attr:$variable,
                       I64Attr:$slice_bytes);
  let assemblyFormat = "$slices `of` $tensor attr-dict `:` type($slices) `,` type($tensor)";
}

def Prim_EmptyOp : Prim_Op<"empty", [MemoryEffects<[MemAlloc]>]> {
  let summary = "A tensor whose elements are yet to be written";
  let description = [{ It counts as allocating so that two are never merged into one. }];
  let arguments = (ins Variadic<Index>:$extents);
  let results = (outs Res<AnyRankedTensor, "", [MemAlloc]>:$result);
  let assemblyFormat = "`[` $extents `]` attr-dict `->` type($result)";
}

def Prim_ReshapeOp : Prim_Op<"reshape", [Pure]> {
  let summary = "The same elements in another shape";
  let description = [{ It also names the dimensions of an argument or a loop variable. }];
  let arguments = (ins AnyRankedTensor:$source, Variadic<Index>:$extents);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source `[` $extents `]` attr-dict `:` type($source) `->` type($result)";
}

def Prim_DimOp : Prim_Op<"dim", [Pure]> {
  let summary = "A dynamic dimension of an input";
  let arguments = (ins AnyRankedTensor:$input, I64Attr:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `,` $axis attr-dict `:` type($input)";
}

def Prim_ExtentOp : Prim_Op<"extent", [Pure]> {
  let summary = "A size that index algebra takes as given; 0 if the operand is negative";
  let arguments = (ins Index:$size);
  let results = (outs Index:$result);
  let assemblyFormat = "$size attr-dict";
}

def Prim_RescaleOp : Prim_Op<"rescale", [Pure, SameOperandsAndResultType]> {
  let summary = "An int32 times a fixed-point multiplier below 1/2";
  let description = [{
    `x * mantissa / 2^31` is rounded half up. That is divided by `2^shift`, and rounded half away
    from zero, or with `ties_up` half up again. `mantissa` is not negative, and `shift` is from 1 to 31.
    If `shift` is not a constant, a result beyond 2^24 in magnitude may be rounded to 24 bits.
  }];
  let arguments = (ins AnyType:$x, AnyType:$mantissa, AnyType:$shift, UnitAttr:$ties_up);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$x `,` $mantissa `,` $shift attr-dict `:` type($result)";
}

def Prim_IndexOp : Prim_Op<"index", [Pure, AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let summary = "Index arithmetic that `arith` lacks";
  let description = [{
    `div` and `mod` round down. Their divisor is a size, and 0 counts as 1 so that an empty tensor
    cannot trap. `broadcast` is `rhs` if `lhs` is 1, and otherwise `lhs`.
  }];
  let arguments = (ins Prim_IndexFunction:$function, Index:$lhs, Index:$rhs);
  let results = (outs Index:$result);
  let assemblyFormat = "$function $lhs `,` $rhs attr-dict";
}
