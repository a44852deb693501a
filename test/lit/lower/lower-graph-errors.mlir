// RUN: tfaot-opt %s --split-input-file --lower-graph --verify-diagnostics

graph.signature @main outputs ["y"] {
  // expected-error @below {{input 'x' has no shape in the model; give it one, as in --input 'x=}}
  %x = graph.input "x" float32
  graph.yield %x
}

// -----

graph.signature @main outputs ["y"] {
  %a = graph.input "a" float32 shape [2, 3]
  %b = graph.input "b" float32 shape [4, 5]
  // expected-error @below {{must be equal, and are 3 and 4}}
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}

// -----

graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [2]
  %flag = graph.input "flag" bool shape []
  %no, %yes = graph.node "Switch"(%x, %flag) {} -> !graph.edge, !graph.edge
  %size = graph.node "Size"(%no) {out_type = 3 : i32} -> !graph.edge
  // expected-error @below {{a flag can be pinned with --set}}
  %y = graph.node "Merge"(%size, %yes) {} -> !graph.edge
  graph.yield %y
}

// -----

graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [2]
  // expected-error @below {{has no output 1}}
  %first, %y = graph.node "Relu"(%x) {} -> !graph.edge, !graph.edge
  graph.yield %y
}
