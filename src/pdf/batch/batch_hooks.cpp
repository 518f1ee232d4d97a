#include <spool/pdf/batch_hooks.hpp>

#include <stdexcept>
#include <utility>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input_walker.hpp"
#include "pdf/batch/inputs/page_ranges.hpp"

namespace spool::pdf::detail {

std::vector<SuppliedInput> find_inputs(std::vector<std::filesystem::path> inputs) {
  const BatchOptions options{.inputs = std::move(inputs)};
  batch::InputWalker walker(options);
  std::vector<SuppliedInput> found;
  while (std::optional<batch::Input> input = walker.next()) {
    found.push_back({.path = std::move(input->path), .error = std::move(input->error)});
  }
  return found;
}

std::vector<int> choose_pages(std::string_view pages, int page_count) {
  try {
    return batch::PageRanges(pages).select(page_count);
  } catch (const std::invalid_argument& error) {
    throw BatchOptionError("pages", error.what());
  }
}

}  // namespace spool::pdf::detail
