include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Host_Dialect : Dialect {
  let name = "host";
  let cppNamespace = "::tfaot::host";
  let summary = "What a host program asks of a device";
  let description = [{
    A host program is a public function of these ops, with `scf`, `arith` and `prim.check` for its
    loops and sizes. Each op is one call of runtime/abi/Program.h, and a failed call ends the run.
  }];
  let useDefaultTypePrinterParser = 1;
}

def Host_MemorySpace : I32EnumAttr<"MemorySpace", "who can address a buffer", [
  I32EnumAttrCase<"Device", 0, "device">, I32EnumAttrCase<"Host", 1, "host">]> {
  let cppNamespace = "::tfaot::host";
  let genSpecializedAttr = 0;
}

def Host_BufferType : TypeDef<Host_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "memory for kernels, or with `<host>` for the runtime's library";
  let parameters = (ins DefaultValuedParameter<"MemorySpace", "MemorySpace::Device">:$space);
  let assemblyFormat = "(`<` $space^ `>`)?";
}

class Host_BufferIn<string space,
                    string type = "::tfaot::host::BufferType::get(CONTEXT, MemorySpace::" # space # ")">
    : Type<CPred<"$_self == " # !subst("CONTEXT", "$_self.getContext()", type)>,
           "a buffer in " # !tolower(space) # " memory", "::tfaot::host::BufferType">,
      BuildableType<!subst("CONTEXT", "$_builder.getContext()", type)>;

def Host_Buffer : Host_BufferIn<"Device">;
def Host_HostBuffer : Host_BufferIn<"Host">;

class Host_Op<string mnemonic, list<Trait> traits = []> : Op<Host_Dialect, mnemonic, traits>;

def Host_InputOp : Host_Op<"input", [Pure]> {
  let arguments = (ins I64Attr:$number);
  let results = (outs Host_Buffer:$buffer);
  let assemblyFormat = "$number attr-dict";
}

def Host_DimOp : Host_Op<"dim", [Pure]> {
  let arguments = (ins I64Attr:$input, I64Attr:$axis);
  let results = (outs Index:$size);
  let assemblyFormat = "$input `,` $axis attr-dict";
}

def Host_WeightsOp : Host_Op<"weights", [Pure]> {
  let summary = "A constant; its place is chosen when all plans are known";
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Host_Buffer:$buffer);
  let assemblyFormat = "$value attr-dict";
}

def Host_VariableOp : Host_Op<"variable", [Pure]> {
  let summary = "A variable of the state as it was when the run began";
  let description = [{ Only what `host.preserve` has copied may be overwritten. }];
  let arguments = (ins I64Attr:$number);
  let results = (outs Host_Buffer:$buffer);
  let assemblyFormat = "$number attr-dict";
}

def Host_ArenaOp : Host_Op<"arena", [Pure]> {
  let summary = "A piece of the memory that a session allocates once";
  let arguments = (ins I64Attr:$segment, I64Attr:$offset, I64Attr:$bytes);
  let results = (outs Host_Buffer:$buffer);
  let assemblyFormat = "$segment `at` $offset `bytes` $bytes attr-dict";
}

def Host_AllocateOp : Host_Op<"allocate"> {
  let summary = "A block from the pool, whose size in bytes is the product of `factors`";
  let description = [{
    It has one owner, who releases it, passes it to a loop, yields it, or makes it an output or a
    variable.
  }];
  let arguments = (ins Variadic<Index>:$factors);
  let results = (outs Host_Buffer:$buffer);
  let assemblyFormat = "`[` $factors `]` attr-dict";
}

def Host_DestinationOp : Host_Op<"destination"> {
  let summary = "The caller's memory for an output, if it has that many bytes, and else `fallback`";
  let arguments = (ins I64Attr:$output, Host_Buffer:$fallback, Variadic<Index>:$factors);
  let results = (outs Host_Buffer:$buffer);
  let assemblyFormat = "$output `[` $factors `]` `or` $fallback attr-dict";
}

def Host_ReleaseOp : Host_Op<"release"> {
  let arguments = (ins Host_Buffer:$buffer);
  let assemblyFormat = "$buffer attr-dict";
}

def Host_LaunchOp : Host_Op<"launch", [AttrSizedOperandSegments]> {
  let description = [{ See `tfaot_launch_size`. `shapes` is for profiles. }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<Host_Buffer>:$buffers,
                       Variadic<AnyType>:$scalars, Variadic<Index>:$extents, Index:$work,
                       Index:$operations, Index:$bytes, OptionalAttr<StrAttr>:$shapes);
  let assemblyFormat = [{
    $kernel `(` $buffers `)` (`with` $scalars^ `:` type($scalars))? `over` `[` $extents `]`
    `work` $work `operations` $operations `bytes` $bytes attr-dict
  }];
}

def Host_ReadOp : Host_Op<"read"> {
  let summary = "Waits for the device and fetches one element";
  let arguments = (ins Host_Buffer:$buffer, Index:$position);
  let results = (outs AnyType:$element);
  let assemblyFormat = "$buffer `[` $position `]` attr-dict `:` type($element)";
}

def Host_DownloadOp : Host_Op<"download"> {
  let summary = "Waits for the device and copies a buffer to the host, for the next call";
  let description = [{ Its size in bytes is the product of `factors`. }];
  let arguments = (ins Host_Buffer:$source, Variadic<Index>:$factors);
  let results = (outs Host_HostBuffer:$copy);
  let assemblyFormat = "$source `[` $factors `]` attr-dict";
}

def Host_CallOp : Host_Op<"call", [AttrSizedOperandSegments]> {
  let summary = "A `prim.call`. It frees its buffers";
  let arguments = (ins StrAttr:$callee, Variadic<Host_HostBuffer>:$buffers,
                       VariadicOfVariadic<Index, "ranks">:$shapes, DenseI32ArrayAttr:$ranks,
                       DenseI32ArrayAttr:$dtypes);
  let assemblyFormat = "$callee `(` $buffers `)` `shapes` $shapes `dtypes` $dtypes attr-dict";
}

def Host_PreserveOp : Host_Op<"preserve"> {
  let summary = "A `prim.preserve`, of `count` slices";
  let arguments = (ins Host_Buffer:$buffer, Host_Buffer:$slices, Index:$count, I64Attr:$variable,
                       I64Attr:$slice_bytes);
  let assemblyFormat = "$slices `[` $count `]` `of` $buffer attr-dict";
}

def Host_OutputOp : Host_Op<"output"> {
  let arguments = (ins I64Attr:$number, Host_Buffer:$buffer, Variadic<Index>:$shape);
  let assemblyFormat = "$number `is` $buffer `[` $shape `]` attr-dict";
}

def Host_AssignOp : Host_Op<"assign"> {
  let summary = "Gives a block of the pool away, as a variable's value once the run has succeeded";
  let arguments = (ins I64Attr:$number, Host_Buffer:$buffer);
  let assemblyFormat = "$number `is` $buffer attr-dict";
}
