# libFuzzer targets, which the asan preset builds and runs briefly from a fixed seed. For a long run:
#   build/asan/tests/fuzz/fuzz_messages -max_total_time=600
if(NOT SPOOL_SANITIZE MATCHES "address" OR NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Never built here, but linted.
  add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL fax.cpp flate_rows.cpp ink.cpp jbig2.cpp
              messages.cpp resume_record.cpp skimmers.cpp)
  spool_target(fuzz_targets)
  target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD OFF)
  return()
endif()

# spool_add_fuzzer(NAME source-under-src...)
# The code under test is compiled again, with the coverage counters that guide the fuzzer.
function(spool_add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_executable(fuzz_${name} ${name}.cpp ${ARGN})
  spool_target(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE spool_os)
  add_dependencies(sanitized_tests fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=100000 -max_len=512)
  set_tests_properties(fuzz_${name} PROPERTIES LABELS sanitized TIMEOUT 300)
endfunction()

spool_add_fuzzer(fax worker/images/parse/fax.cpp)
spool_add_fuzzer(flate_rows worker/images/parse/flate.cpp)
target_link_libraries(fuzz_flate_rows PRIVATE spool_image)
spool_add_fuzzer(ink protocol/ink.cpp protocol/span_writers.cpp)
spool_add_kernels(fuzz_ink ${PROJECT_SOURCE_DIR}/src/protocol/span_writers.cpp)
spool_add_fuzzer(jbig2 worker/images/parse/jbig2.cpp)
spool_add_fuzzer(messages pdf/wire/replies.cpp protocol/codec.cpp protocol/geometry.cpp
                 protocol/ink.cpp protocol/payload.cpp protocol/phrases.cpp protocol/span_writers.cpp)
spool_add_kernels(fuzz_messages ${PROJECT_SOURCE_DIR}/src/protocol/span_writers.cpp)
spool_add_fuzzer(resume_record pdf/batch/naming/hash.cpp pdf/batch/resume/resume_record.cpp)
spool_add_fuzzer(skimmers image/damage/codecs.cpp worker/file/resource_names.cpp
                 worker/file/tokens.cpp worker/file/xml.cpp worker/file/xmp.cpp)
target_link_libraries(fuzz_skimmers PRIVATE spool_layout)
