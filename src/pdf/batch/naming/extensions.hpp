#pragma once

#include <string>
#include <string_view>

#include <spool/pdf/options.hpp>

namespace spool::pdf::batch {

/// Without its dot.
std::string_view extension_for(Format format, const RenderOptions& options);

/// What follows the last dot of the file's name, in lower case; empty if there is none.
std::string extension_of(std::string_view path);

/// The name of the text file beside an image.
std::string sidecar_of(std::string_view image);

}  // namespace spool::pdf::batch
