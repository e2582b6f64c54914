add_executable(bench_onnx main.cpp)
target_link_libraries(bench_onnx PRIVATE onnx_adapter)
