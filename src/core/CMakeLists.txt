file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(spool_core STATIC ${sources})
add_library(spool::core ALIAS spool_core)
spool_target(spool_core)
target_include_directories(spool_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(spool_core PUBLIC spool_os)
if(SPOOL_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  target_compile_definitions(spool_core PUBLIC $<BUILD_INTERFACE:SPOOL_RACE_POINTS> $<BUILD_INTERFACE:SPOOL_CHECK_LOCK_ORDER>)
endif()
# As one unit it builds four times as fast, and the hot paths inline across its files.
set_target_properties(spool_core PROPERTIES EXPORT_NAME core UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT WIN32)
  # GCC's budget for inlining runs out in a unit of this size, before it reaches all the hot paths.
  target_compile_options(spool_core PRIVATE
    --param=inline-unit-growth=150 --param=max-inline-insns-auto=60)
endif()
