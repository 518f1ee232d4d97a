# The model checker. See docs/internals/model-checking.md.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR SPOOL_SANITIZE)
  message(FATAL_ERROR "SPOOL_MODEL needs Clang and no sanitizer; use the preset 'model'")
endif()
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_package(CLI11 CONFIG REQUIRED)

function(spool_model_target target)
  spool_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endfunction()

# Each access to memory in this code calls checker/hooks.cpp. ThreadSanitizer itself is not linked.
function(spool_instrumented_target target)
  spool_model_target(${target})
  target_compile_definitions(${target} PRIVATE SPOOL_CHECK_LOCK_ORDER)
  target_compile_options(${target} PRIVATE -O1 -fsanitize=thread -femulated-tls -fno-plt
    "SHELL:-mllvm -tsan-instrument-func-entry-exit=0")
endfunction()

get_target_property(core_sources spool_core SOURCES)
add_library(model_core OBJECT ${core_sources})
spool_instrumented_target(model_core)
set_target_properties(model_core PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

# The code under test is a library of its own, so that the checker can reset its static variables.
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.cpp)
add_library(model_scenarios SHARED support.cpp ${scenarios})
spool_instrumented_target(model_scenarios)
target_link_libraries(model_scenarios PRIVATE model_core)
set(hooked memcpy memmove memset __emutls_get_address __cxa_end_catch
    _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv)
# These have no hook, so that code which goes round the checker fails to link.
set(refused pthread_mutex_lock pthread_once __cxa_guard_acquire __cxa_thread_atexit
    _ZNSt6chrono3_V212steady_clock3nowEv _ZNSt6chrono3_V212system_clock3nowEv)
foreach(symbol IN LISTS hooked refused)
  target_link_options(model_scenarios PRIVATE LINKER:--wrap=${symbol})
endforeach()
target_link_options(model_scenarios PRIVATE LINKER:-Bsymbolic,-z,relro,-z,now)

file(GLOB checker CONFIGURE_DEPENDS checker/*.cpp os/*.cpp)
add_library(model_checker OBJECT ${checker})
spool_model_target(model_checker)
target_compile_options(model_checker PRIVATE -O2 -fno-pie)
target_link_libraries(model_checker PUBLIC Boost::context Threads::Threads ${CMAKE_DL_LIBS})
# As one unit, so that the hooks inline what they call.
set_target_properties(model_checker PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE OFF)

add_executable(spool-model main.cpp)
spool_model_target(spool-model)
target_compile_options(spool-model PRIVATE -O0)
# At a fixed address, so that a replay has the same pointers.
target_link_options(spool-model PRIVATE -no-pie LINKER:--no-as-needed)
target_link_libraries(spool-model PRIVATE model_checker model_scenarios CLI11::CLI11)
set_target_properties(spool-model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SPOOL_BUILD_BIN_DIR})

foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  add_test(NAME model/${name} COMMAND spool-model ${name}/)
  set_tests_properties(model/${name} PROPERTIES LABELS model TIMEOUT 1800)
endforeach()
