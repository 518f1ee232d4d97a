# scripts/build-qpdf adds this to qpdf's own project. It leaves out the command's code and the C
# interface, and joins the other hundred files into a few, since most of their time goes on headers.

function(spool_join_qpdf)
  get_target_property(sources libqpdf_object SOURCES)
  list(FILTER sources EXCLUDE REGEX "Job|ArgParser|JSONHandler|-c\\.cc$")
  set_target_properties(libqpdf_object PROPERTIES SOURCES "${sources}" UNITY_BUILD ON
                        UNITY_BUILD_MODE GROUP UNITY_BUILD_CODE_AFTER_INCLUDE "#undef QPDF_ASSERT_H")
  foreach(source IN LISTS sources)
    if(source MATCHES "^Bit|\\.c$")
      continue()  # These include one file under different macros.
    elseif(source MATCHES "^QPDF(_|\\.|Writer)")
      set(group document)
    else()
      set(group rest)
    endif()
    set_source_files_properties(libqpdf/${source} DIRECTORY libqpdf PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

cmake_language(DEFER CALL spool_join_qpdf)
