# Compiles SOURCE once. The errors must name each of its cases that is called refused_*, and none that
# is called accepted_*, and each error must have MESSAGE in it.
execute_process(COMMAND ${COMPILER} ${FLAGS} -I${INCLUDE} -S -o - -x c++ ${SOURCE}
                OUTPUT_QUIET ERROR_VARIABLE output)
file(READ ${SOURCE} source)
string(REGEX MATCHALL "refused_[a-z_]+" cases "${source}")
foreach(case IN LISTS cases)
  if(NOT output MATCHES "${case}[^a-z_]")
    message(FATAL_ERROR "${case} compiles:\n${output}")
  endif()
endforeach()
string(REGEX REPLACE "error: [^\n]*spool: ${MESSAGE}" "" rest "${output}")
if(NOT cases OR rest MATCHES "error: |accepted_")
  message(FATAL_ERROR "There are other errors:\n${output}")
endif()
