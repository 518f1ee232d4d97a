# Builds Free Pascal programs on the units in bindings/pascal.

find_program(SPOOL_FPC fpc)
if(WIN32 AND NOT EXISTS /usr/share/fpcsrc)
  set(SPOOL_FPC "")  # The cross-compiler is built from those sources.
endif()

set(spool_fpc ${SPOOL_FPC})
if(SPOOL_FPC AND WIN32)
  math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
  set(spool_fpc ${PROJECT_BINARY_DIR}/fpc/fpc)
  if(NOT TARGET cross_fpc)
    set(script ${PROJECT_SOURCE_DIR}/scripts/build-fpc-windows)
    add_custom_command(OUTPUT ${spool_fpc} DEPENDS ${script} VERBATIM
      COMMAND ${script} win${bits} ${PROJECT_BINARY_DIR}/fpc)
    add_custom_target(cross_fpc DEPENDS ${spool_fpc})
  endif()
endif()

# Everything that spool_add_pascal makes.
if(NOT TARGET pascal_programs)
  add_custom_target(pascal_programs ALL)
endif()

# spool_add_pascal(NAME SOURCE [FLAG...]) makes the program NAME, and sets NAME_command to the
# command that runs it.
function(spool_add_pascal name source)
  set(bindings ${PROJECT_SOURCE_DIR}/bindings/pascal)
  set(units ${CMAKE_CURRENT_BINARY_DIR}/${name}.units)
  file(GLOB_RECURSE sources ${bindings}/* ${CMAKE_CURRENT_SOURCE_DIR}/*.pas)
  file(MAKE_DIRECTORY ${units})
  if(WIN32)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}.exe)  # Beside the DLL.
    list(APPEND sources cross_fpc)
    set(linking "")
  else()
    set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
    # Relative, because fpc splits what it hands to the linker at each space.
    file(RELATIVE_PATH library ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/lib)
    set(linking -Fl$<TARGET_FILE_DIR:spool_c> -k-rpath=$ORIGIN/${library})
  endif()
  add_custom_command(OUTPUT ${program} DEPENDS ${sources} spool_c VERBATIM
    COMMAND ${spool_fpc} -B -l- -v0ew $<IF:$<BOOL:${SPOOL_WERROR}>,-Sew,-Se> ${ARGN}
            -Fu${bindings} -Fi${bindings} -FU${units} ${linking} -o${program}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  add_custom_target(build_${name} DEPENDS ${program})
  add_dependencies(pascal_programs build_${name})
  set(${name}_command ${CMAKE_CROSSCOMPILING_EMULATOR} ${program} PARENT_SCOPE)
endfunction()
