add_executable(bench_scale_worker worker.cpp)
spool_target(bench_scale_worker)
target_link_libraries(bench_scale_worker PRIVATE spool_protocol)

add_executable(bench_scale main.cpp)
spool_target(bench_scale)
target_link_libraries(bench_scale PRIVATE spool_pdf)
target_compile_definitions(bench_scale PRIVATE SPOOL_STAND_IN="$<TARGET_FILE:bench_scale_worker>")
add_dependencies(bench_scale bench_scale_worker)
