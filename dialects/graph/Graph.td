include "dialects/support/DType.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Graph_Dialect : Dialect {
  let name = "graph";
  let cppNamespace = "::tfaot::graph";
  let summary = "A TensorFlow graph: cut, pruned, sorted, and with its loops as regions";
  let description = [{
    Nodes stand in an order that respects data and control edges, so control edges need no
    operands. The location of each op is a `NameLoc` with its node's name.
  }];
  let useDefaultTypePrinterParser = 1;
}

def Graph_Edge : TypeDef<Graph_Dialect, "Edge"> {
  let mnemonic = "edge";
  let summary = "whatever a node yields; its type and shape are found by lowering";
}

class Graph_Op<string mnemonic, list<Trait> traits = []> : Op<Graph_Dialect, mnemonic, traits>;

def Graph_SignatureOp : Graph_Op<"signature", [IsolatedFromAbove, Symbol, SingleBlock]> {
  let summary = "One way to call the model";
  let description = [{ `advice` is the error to give if it cannot be lowered. }];
  let arguments = (ins SymbolNameAttr:$sym_name, StrArrayAttr:$outputNames,
                       OptionalAttr<StrAttr>:$advice);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$sym_name `outputs` $outputNames $region attr-dict";
  let hasVerifier = 1;
}

def Graph_InputOp : Graph_Op<"input", [HasParent<"SignatureOp">]> {
  let summary = "A tensor that the caller feeds";
  let description = [{
    Inputs are numbered in the order that they stand. An open dimension is -1, and an input of
    unknown rank has no `shape`.
  }];
  let arguments = (ins StrAttr:$name, DType:$dtype, OptionalAttr<DenseI64ArrayAttr>:$shape);
  let results = (outs Graph_Edge:$result);
  let assemblyFormat = "$name $dtype (`shape` $shape^)? attr-dict";
}

def Graph_NodeOp : Graph_Op<"node", [AttrSizedOperandSegments]> {
  let summary = "A TensorFlow op";
  let description = [{
    It has results up to the last one that is used. `attrs` holds only what the file has, since
    defaults stand with each op's lowering:

    | TensorFlow | Here |
    |---|---|
    | int, float, bool, string | i64, f32, bool and string attributes |
    | type | an i32 attribute with the `DType`; a reference type is its base type |
    | shape | `array<i64>` with -1 for open, or `unit` for unknown rank |
    | tensor | elements of the `storageType`, made by `makeElements`; an array of strings |
    | list | an array attribute of the above |

    `guards` stand for control edges from inside a branch of a `Switch`. Their values are not read,
    but the node is dead when one of them is.
  }];
  let arguments = (ins StrAttr:$kind, Variadic<Graph_Edge>:$inputs, Variadic<Graph_Edge>:$guards,
                       DictionaryAttr:$attrs);
  let results = (outs Variadic<Graph_Edge>:$outputs);
  let assemblyFormat =
      "$kind `(` $inputs `)` (`guards` `(` $guards^ `)`)? $attrs attr-dict (`->` type($outputs)^)?";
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

def Graph_YieldOp : Graph_Op<"yield", [Pure, Terminator, ParentOneOf<["SignatureOp", "WhileOp"]>]> {
  let arguments = (ins Variadic<Graph_Edge>:$values);
  let assemblyFormat = "$values attr-dict";
}
