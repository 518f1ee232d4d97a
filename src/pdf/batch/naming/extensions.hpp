#pragma once

// What the extensions of a batch's names mean.

#include <filesystem>
#include <string>
#include <string_view>

#include <spool/pdf/request.hpp>

namespace spool::pdf::batch {

/// What follows the last dot of the file's name, in lower case; empty if there is none.
std::string extension_of(std::string_view path);

/// True if `output` names one file rather than a folder.
bool is_one_file(const PageRequest& request, const std::filesystem::path& output);

/// "md" or "txt".
std::string_view text_extension(const PageRequest& request);

/// The name of the text file beside an image.
std::string sidecar_of(std::string_view image, std::string_view extension);

}  // namespace spool::pdf::batch
