#pragma once

#include "runtime/tensorflow/Graph.h"
#include "runtime/tensorflow/SessionPool.h"

struct TF_Session : tfaot::runtime::HeapObject {
  explicit TF_Session(TF_Graph &graph) : graph(graph) { graph.keep(); }
  ~TF_Session() { graph.drop(); }

  TF_Graph &graph;
  tfaot::runtime::tf::SessionPool pool;
};

TF_EXPORT TF_Session *TF_NewSession(TF_Graph *graph, const TF_SessionOptions *options,
                                    TF_Status *status);
