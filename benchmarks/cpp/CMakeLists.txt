find_package(benchmark REQUIRED)

add_executable(restride_benchmarks kernels.cpp)
target_link_libraries(restride_benchmarks PRIVATE restride_core benchmark::benchmark)
