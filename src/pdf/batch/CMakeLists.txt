find_path(SPOOL_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(spool_pdf SYSTEM PRIVATE ${SPOOL_XXHASH_INCLUDE_DIR})

# Includes point from this folder to resume, output, naming and inputs, in that order only.
target_sources(spool_pdf PRIVATE
  batch.cpp opener.cpp page_run.cpp pending_page.cpp
  batch_hooks.cpp
  resume/key.cpp resume/resume.cpp resume/resume_index.cpp resume/resume_log.cpp
  resume/resume_record.cpp
  output/destination.cpp output/file_per_input.cpp output/file_per_page.cpp output/joined_file.cpp
  output/output_file.cpp output/output_folder.cpp output/page_joiner.cpp output/page_sequence.cpp
  output/reporter.cpp
  naming/extensions.cpp naming/hash.cpp naming/name_template.cpp naming/taken_names.cpp
  inputs/input_feed.cpp inputs/input_walker.cpp inputs/line_reader.cpp inputs/page_ranges.cpp
  inputs/shard_planner.cpp)
