include "mlir/IR/EnumAttr.td"

// The numbers are TensorFlow's own.
def DType : I32EnumAttr<"DType", "an element type", [
  I32EnumAttrCase<"Float32", 1, "float32">, I32EnumAttrCase<"Float64", 2, "float64">,
  I32EnumAttrCase<"Int32", 3, "int32">, I32EnumAttrCase<"UInt8", 4, "uint8">,
  I32EnumAttrCase<"Int16", 5, "int16">, I32EnumAttrCase<"Int8", 6, "int8">,
  I32EnumAttrCase<"String", 7, "string">, I32EnumAttrCase<"Complex64", 8, "complex64">,
  I32EnumAttrCase<"Int64", 9, "int64">, I32EnumAttrCase<"Bool", 10, "bool">,
  I32EnumAttrCase<"QInt8", 11, "qint8">, I32EnumAttrCase<"QUInt8", 12, "quint8">,
  I32EnumAttrCase<"QInt32", 13, "qint32">, I32EnumAttrCase<"BFloat16", 14, "bfloat16">,
  I32EnumAttrCase<"QInt16", 15, "qint16">, I32EnumAttrCase<"QUInt16", 16, "quint16">,
  I32EnumAttrCase<"UInt16", 17, "uint16">, I32EnumAttrCase<"Complex128", 18, "complex128">,
  I32EnumAttrCase<"Float16", 19, "float16">, I32EnumAttrCase<"Resource", 20, "resource">,
  I32EnumAttrCase<"Variant", 21, "variant">, I32EnumAttrCase<"UInt32", 22, "uint32">,
  I32EnumAttrCase<"UInt64", 23, "uint64">]> {
  let cppNamespace = "::tfaot";
}
