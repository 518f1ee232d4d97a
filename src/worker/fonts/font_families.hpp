#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spool::worker {

/// The plain_font_name() of a font's family, without a subset's tag, a style or a maker's mark:
/// "timesnewroman" for both "Times New Roman" and "ABCDEF+TimesNewRomanPS-BoldMT".
std::string family_key(std::string_view name);

/// The family_key()s to look for, best first, for a font of Chinese, Japanese or Korean: its own,
/// and then those of its kind that come with Windows. None if `charset`, which is numbered as in
/// Windows, is another script's. `serif` counts only if the name tells nothing.
std::vector<std::string> east_asian_families(std::string_view name, int charset, bool serif);

}  // namespace spool::worker
