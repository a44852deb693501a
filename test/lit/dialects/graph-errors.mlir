// RUN: tfaot-opt %s --split-input-file --verify-diagnostics

graph.signature @branches_differ outputs ["y"] {
  %p = graph.input "p" bool shape []
  // expected-error @below {{needs a region that yields 1 values}}
  %y = graph.if %p -> !graph.edge {
    graph.yield %p
  } else {
    graph.yield %p, %p
  }
  graph.yield %y
}

// -----

graph.signature @no_branch outputs ["y"] {
  %i = graph.input "i" int32 shape []
  // expected-error @below {{needs a branch}}
  %y = "graph.case"(%i) : (!graph.edge) -> !graph.edge
  graph.yield %y
}

// -----

graph.signature @undefined_is_read outputs ["y"] {
  %i = graph.input "i" int32 shape []
  %y = graph.case %i -> !graph.edge {
    // expected-error @below {{can only be yielded by its own branch}}
    %u = graph.undefined
    %n = graph.node "Neg"(%u) {} -> !graph.edge
    graph.yield %n
  }
  graph.yield %y
}

// -----

graph.signature @too_many_types outputs ["y"] {
  %x = graph.input "x" float32 shape []
  // expected-error @below {{needs an element type for each of its 1 results}}
  %y = graph.node "Neg"(%x) {} dtypes(float32, int32) -> !graph.edge
  graph.yield %y
}

// -----

graph.signature @loop_without_variables outputs ["p"] {
  %p = graph.input "p" bool shape []
  // expected-error @below {{needs a variable}}
  graph.while() {
    graph.yield %p
  } do {
    graph.yield
  }
  graph.yield %p
}
