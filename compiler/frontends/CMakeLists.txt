tfaot_library(tfaot_frontend tfaot_graph)

add_subdirectory(tensorflow)
