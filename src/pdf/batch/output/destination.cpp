#include "pdf/batch/output/destination.hpp"

#include <filesystem>
#include <stdexcept>
#include <utility>

#include "base/quote.hpp"
#include "os/file.hpp"
#include "os/input_file.hpp"
#include "pdf/batch/naming/extensions.hpp"
#include "pdf/options/formats.hpp"

namespace spool::pdf::batch {
namespace {

NameTemplate template_of(const OutputContext& context) {
  const BatchOptions& options = context.options;
  const bool text = !context.request.image;
  const char* const usual = text ? "{stem}.{ext}" : "{stem}-{page}.{ext}";
  if (const std::string_view sidecar = context.sidecars();
      !sidecar.empty() && extension_of(options.name) == sidecar) {
    throw OptionError("name", "an image cannot end in ." + std::string(sidecar) +
                                  ", which is for the text beside it");
  }
  try {
    return {options.name.empty() ? usual : options.name,
            text ? text_extension(context.request) : options::extension_for(context.request)};
  } catch (const std::invalid_argument& error) {
    throw OptionError("name", error.what());
  }
}

}  // namespace

std::unique_ptr<Destination> make_destination(const OutputContext& context) {
  const BatchOptions& options = context.options;
  if (options.stream && !options.output.empty()) {
    throw OptionError("stream", "pages go to a stream or to an output, not to both");
  }
  if (options.output.empty() || is_one_file(context.request, options.output)) {
    if (options.resume) throw OptionError("resume", "it needs a folder as the output");
    if (!options.name.empty()) throw OptionError("name", "it needs a folder as the output");
    if (options.shard.count > 1 && !options.output.empty()) {
      throw OptionError("shard", "it needs a folder as the output, or each share would replace " +
                                     base::in_quotes(options.output.string()));
    }
    return make_page_sequence(context);
  }
  if (const auto stamp = os::stamp_at(options.output);
      stamp && stamp->kind != os::FileStamp::Kind::folder) {
    throw OptionError("output", base::in_quotes(options.output.string()) + " is not a folder");
  }
  auto folder = std::make_unique<OutputFolder>(options.output, template_of(context));
  return context.joins_pages() && !folder->names_pages()
             ? make_file_per_input(context, std::move(folder))
             : make_file_per_page(context, std::move(folder));
}

}  // namespace spool::pdf::batch
