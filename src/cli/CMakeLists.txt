if(NOT WIN32)
  find_package(fmt REQUIRED)
endif()

# Includes point from this folder to manual, arguments, report and io, in that order only.
add_executable(spool_cli
  commands.cpp fill.cpp interrupts.cpp main.cpp
  manual/completions.cpp manual/help.cpp manual/man_page.cpp manual/reference.cpp
  arguments/flags.cpp arguments/mistakes.cpp arguments/parse.cpp arguments/settings.cpp
  arguments/values_file.cpp
  report/messages.cpp report/progress.cpp
  io/console.cpp io/output.cpp io/words.cpp)
spool_target(spool_cli)
target_include_directories(spool_cli SYSTEM PRIVATE ${SPOOL_JSON_INCLUDE_DIR})
target_link_libraries(spool_cli PRIVATE spool::pdf spool_os fmt::fmt-header-only)
target_compile_definitions(spool_cli PRIVATE SPOOL_COMMAND_VERSION="${PROJECT_VERSION}")
set_target_properties(spool_cli PROPERTIES
  OUTPUT_NAME spool RUNTIME_OUTPUT_DIRECTORY "$<1:${SPOOL_BUILD_BIN_DIR}>")
spool_add_manifest(spool_cli)
if(TARGET spool_worker)
  add_dependencies(spool_cli spool_worker)
endif()

# The manual and the completions, in the layout of an install's share/ folder.
set(documents
  man man/man1/spool.1
  bash bash-completion/completions/spool
  zsh zsh/site-functions/_spool
  fish fish/vendor_completions.d/spool.fish)
while(documents AND NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  list(POP_FRONT documents kind path)
  set(path ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET path PARENT_PATH folder)
  add_custom_command(TARGET spool_cli POST_BUILD BYPRODUCTS ${path} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND spool_cli --generate ${kind} > ${path})
endwhile()
