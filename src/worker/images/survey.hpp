#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "worker/images/parse/dictionary.hpp"
#include "worker/images/placement.hpp"

namespace spool::worker::images {

/// What the file says of an image, and no call of PDFium does.
struct Facts {
  Dictionary dictionary{};
  std::optional<Dictionary> mask{};
  bool repeated = false;  ///< Whether the page uses it again.
  bool maybe_in_pattern = false;
  std::vector<QPDFObjGen> sources{};  ///< The objects that all this was read from.
};

/// The facts for each of the outline's candidates on which no hidden layer, transfer function or
/// default colour space acts. PDFium gives no object numbers, so this follows the page's content
/// and pairs the images in order. There are none if the two parsers disagree. `poll` may throw.
std::vector<std::optional<Facts>> survey_images(const QPDFObjectHandle& catalog,
                                                const QPDFObjectHandle& page,
                                                const Outline& outline,
                                                const std::function<void()>& poll);

}  // namespace spool::worker::images
