set(support ${PROJECT_SOURCE_DIR}/tests/support)
add_executable(bench_cancel main.cpp ${support}/files.cpp ${support}/pdf_builder.cpp
               ${support}/pdfs.cpp)
spool_target(bench_cancel)
target_include_directories(bench_cancel PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_cancel PRIVATE spool_pdf)
