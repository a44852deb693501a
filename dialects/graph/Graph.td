include "dialects/support/DType.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Graph_Dialect : Dialect {
  let name = "graph";
  let cppNamespace = "::tfaot::graph";
  let summary = "What a front end emits: TensorFlow ops in order, with control flow as regions";
  let description = [{
    Nodes stand in an order that respects data and control edges, so control edges need no
    operands. The location of each op is a `NameLoc` with its node's name.
  }];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Graph_Quantization : AttrDef<Graph_Dialect, "Quantization"> {
  let mnemonic = "quantization";
  let summary = "An integer q stands for scale * (q - zero point)";
  let description = [{ There is one pair for the whole tensor, or one for each index along `axis`. }];
  let parameters = (ins "mlir::DenseF32ArrayAttr":$scales, "mlir::DenseI64ArrayAttr":$zero_points,
                        "int64_t":$axis);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Graph_Edge : TypeDef<Graph_Dialect, "Edge"> {
  let mnemonic = "edge";
  let summary = "whatever a node yields; its type and shape are found by lowering";
}

class Graph_Op<string mnemonic, list<Trait> traits = []> : Op<Graph_Dialect, mnemonic, traits>;

def Graph_SignatureOp : Graph_Op<"signature", [IsolatedFromAbove, Symbol, SingleBlock]> {
  let summary = "One way to call the model";
  let description = [{
    `advice` is the error to give if it cannot be lowered. `outputQuantization` has `unit` for an
    output that is not quantized. `outputLabels` has the text of each output's file of labels.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrArrayAttr:$outputNames,
                       OptionalAttr<StrAttr>:$advice, OptionalAttr<ArrayAttr>:$outputQuantization,
                       OptionalAttr<StrArrayAttr>:$outputLabels);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$sym_name `outputs` $outputNames $region attr-dict";
  let hasVerifier = 1;
}

def Graph_InputOp : Graph_Op<"input", [HasParent<"SignatureOp">]> {
  let summary = "A tensor that the caller feeds";
  let description = [{
    Inputs are numbered in the order that they stand. A dynamic dimension is -1, and an input of
    unknown rank has no `shape`.

    If the graph was cut after an image decoder, a pixel p from 0 to 255 would have reached the
    input as (p - `pixelMean`) / `pixelDeviation`. `isSampleRate` marks an input that would have
    been the sample rate of a WAV file.
  }];
  let arguments = (ins StrAttr:$name, DType:$dtype, OptionalAttr<DenseI64ArrayAttr>:$shape,
                       OptionalAttr<DenseF64ArrayAttr>:$pixelMean,
                       OptionalAttr<DenseF64ArrayAttr>:$pixelDeviation, UnitAttr:$isSampleRate,
                       OptionalAttr<Graph_Quantization>:$quantization);
  let results = (outs Graph_Edge:$result);
  let assemblyFormat = "$name $dtype (`shape` $shape^)? attr-dict";
}

def Graph_NodeOp : Graph_Op<"node", [AttrSizedOperandSegments]> {
  let summary = "A TensorFlow op, or a TensorFlow Lite one, whose kind starts with `tfl.`";
  let description = [{
    It has results up to the last one that is used. `dtypes` has their element types, if the op's
    definition gives them. `attrs` has what the file says, and the definition's defaults:

    | TensorFlow | Here |
    |---|---|
    | int, float, bool, string | i64, f32, bool and string attributes |
    | type | an i32 attribute with the `DType`; a reference type is its base type |
    | shape | `array<i64>` with -1 for a dynamic dimension, or `unit` for unknown rank |
    | tensor | elements of the `storageType`, made by `makeElements`; an array of strings |
    | list | an array attribute of the above |

    `guards` stand for control edges from inside a branch of a `Switch`. Their values are not read,
    but the node is dead when one of them is. `isPartlyFed` says that an input of the signature has
    replaced some of its outputs.
  }];
  let arguments = (ins StrAttr:$kind, Variadic<Graph_Edge>:$inputs, Variadic<Graph_Edge>:$guards,
                       DictionaryAttr:$attrs,
                       OptionalAttr<TypedArrayAttrBase<DType, "element types">>:$dtypes,
                       UnitAttr:$isPartlyFed);
  let results = (outs Variadic<Graph_Edge>:$outputs);
  let builders = [OpBuilder<(ins "size_t":$numResults, "llvm::StringRef":$kind,
                                 "mlir::ValueRange":$inputs, "mlir::DictionaryAttr":$attrs)>];
  let assemblyFormat = [{
    $kind `(` $inputs `)` (`guards` `(` $guards^ `)`)? $attrs
    (`dtypes` `(` custom<DTypes>($dtypes)^ `)`)? attr-dict (`->` type($outputs)^)?
  }];
  let hasVerifier = 1;
}

def Graph_IfOp : Graph_Op<"if", [SingleBlock, NoRegionArguments]> {
  let summary = "A conditional";
  let description = [{
    Runs one region, by a scalar bool, and gives what that region yields. The regions use values
    from outside directly.
  }];
  let arguments = (ins Graph_Edge:$condition);
  let results = (outs Variadic<Graph_Edge>:$outputs);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = "$condition (`->` type($outputs)^)? $thenRegion `else` $elseRegion attr-dict";
  let hasVerifier = 1;
}

def Graph_CaseOp : Graph_Op<"case", [SingleBlock, NoRegionArguments]> {
  let summary = "A conditional with any number of branches";
  let description = [{
    Like `graph.if`, but by a scalar int32. An index that is out of range chooses the last region.
  }];
  let arguments = (ins Graph_Edge:$index);
  let results = (outs Variadic<Graph_Edge>:$outputs);
  let regions = (region VariadicRegion<SizedRegion<1>>:$branches);
  let assemblyFormat = "$index (`->` type($outputs)^)? $branches attr-dict";
  let hasVerifier = 1;
}

def Graph_UndefinedOp : Graph_Op<"undefined", [ParentOneOf<["IfOp", "CaseOp"]>]> {
  let summary = "What a branch yields for a result that only another branch computes";
  let description = [{ A run fails if such a result is one of its outputs. }];
  let results = (outs Graph_Edge:$result);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

def Graph_WhileOp : Graph_Op<"while", [SingleBlock]> {
  let summary = "A loop";
  let description = [{
    Both regions take the loop's variables, and use what does not change from outside. `condition`
    yields one value and `body` the next variables. A node that both need stands in both.
  }];
  let arguments = (ins Variadic<Graph_Edge>:$inits);
  let results = (outs Variadic<Graph_Edge>:$outputs);
  let regions = (region SizedRegion<1>:$condition, SizedRegion<1>:$loopBody);
  let assemblyFormat =
      "`(` $inits `)` (`->` type($outputs)^)? $condition `do` $loopBody attr-dict";
  let hasVerifier = 1;
}

def Graph_YieldOp : Graph_Op<"yield", [
    Pure, Terminator, ParentOneOf<["SignatureOp", "IfOp", "CaseOp", "WhileOp"]>]> {
  let arguments = (ins Variadic<Graph_Edge>:$values);
  let assemblyFormat = "$values attr-dict";
}
