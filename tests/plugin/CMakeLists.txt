# Three shared libraries that each link the core. The test program itself does not.
foreach(name first second hidden)
  add_library(plugin_${name} MODULE plugin.cpp)
  spool_target(plugin_${name})
  target_link_libraries(plugin_${name} PRIVATE spool::core)
  target_compile_options(plugin_${name} PRIVATE -O0)
endforeach()
set_target_properties(plugin_hidden PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_options(plugin_hidden PRIVATE LINKER:--exclude-libs,ALL)

spool_add_test(plugin_tests SANITIZED SOURCES plugin_test.cpp LIBRARIES ${CMAKE_DL_LIBS}
               DEPENDS plugin_first plugin_second plugin_hidden)
target_compile_definitions(plugin_tests PRIVATE
  FIRST_PLUGIN="$<TARGET_FILE:plugin_first>" SECOND_PLUGIN="$<TARGET_FILE:plugin_second>"
  HIDDEN_PLUGIN="$<TARGET_FILE:plugin_hidden>")
