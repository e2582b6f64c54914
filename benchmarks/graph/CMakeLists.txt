find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-19/lib/cmake/mlir)

add_executable(bench-graph main.cpp graft_side.cpp graft_200.cpp hand_side.cpp mlir_side.cpp mlir_200.cpp)
target_include_directories(bench-graph SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(bench-graph PRIVATE graft::graft MLIRIR MLIRRewrite MLIRTransformUtils)

add_executable(bench-unkind unkind.cpp)
target_link_libraries(bench-unkind PRIVATE graft::graft)

add_executable(bench-features features.cpp)
target_link_libraries(bench-features PRIVATE graft::graft)
