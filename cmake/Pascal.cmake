# Builds Free Pascal programs on the units in bindings/pascal.

find_program(SPOOL_FPC fpc)

# spool_add_pascal(TARGET SOURCE [FLAG...]) makes the program TARGET in the current binary folder.
function(spool_add_pascal target source)
  set(bindings ${PROJECT_SOURCE_DIR}/bindings/pascal)
  set(units ${CMAKE_CURRENT_BINARY_DIR}/${target}.units)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${target})
  file(GLOB sources ${bindings}/*)
  # Relative, because fpc splits what it hands to the linker at each space.
  file(RELATIVE_PATH library ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/lib)
  file(MAKE_DIRECTORY ${units})
  add_custom_command(OUTPUT ${program} DEPENDS ${source} ${sources} spool_c VERBATIM
    COMMAND ${SPOOL_FPC} -B -l- -v0ew $<IF:$<BOOL:${SPOOL_WERROR}>,-Sew,-Se> ${ARGN}
            -Fu${bindings} -FU${units} -Fl$<TARGET_FILE_DIR:spool_c>
            -k-rpath=$ORIGIN/${library} -o${program} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  add_custom_target(build_${target} ALL DEPENDS ${program})
endfunction()
