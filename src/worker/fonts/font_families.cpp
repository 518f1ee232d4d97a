#include "worker/fonts/font_families.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"
#include "worker/fonts/installed_fonts.hpp"

namespace spool::worker {
namespace {

constexpr int japanese_charset = 128;
constexpr int korean_charset = 129;
constexpr int simplified_chinese_charset = 134;
constexpr int traditional_chinese_charset = 136;

}  // namespace

std::string family_key(std::string_view name) {
  std::string key = plain_font_name(name.substr(name.rfind('+') + 1));
  for (const std::string_view ending : {"mt", "regular", "italic", "oblique", "bold", "mt", "ps"}) {
    if (key.size() > ending.size() && key.ends_with(ending)) key.resize(key.size() - ending.size());
  }
  return key;
}

// A name may be in Latin letters, in UTF-8, or in the code page of its language.
std::vector<std::string> east_asian_families(std::string_view name, int charset, bool serif) {
  const std::string small = base::lower_case(std::string(name));
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) {
      return name.find(part) != name.npos || small.find(part) != small.npos;
    });
  };
  const auto has_serifs = [&](std::initializer_list<std::string_view> with,
                              std::initializer_list<std::string_view> without) {
    return !has(without) && !has({"sans"}) && (has(with) || has({"serif"}) || serif);
  };
  std::vector<std::string> keys{family_key(name)};
  const auto add = [&](std::initializer_list<const char*> more) {
    keys.insert(keys.end(), more.begin(), more.end());
  };
  switch (charset) {
    case simplified_chinese_charset:
      if (has({"yahei", "雅黑", "\xD1\xC5\xBA\xDA"})) add({"microsoftyahei"});
      if (has({"kai", "楷", "\xBF\xAC"})) add({"kaiti", "simsun"});
      if (has({"fang", "仿宋", "\xB7\xC2\xCB\xCE"})) add({"fangsong"});
      has_serifs({"song", "sun", "宋", "\xCB\xCE"}, {"hei", "黑", "\xBA\xDA"})
          ? add({"simsun"})
          : add({"simhei", "microsoftyahei"});
      return keys;
    case traditional_chinese_charset:
      if (has({"kai", "楷", "\xB7\xA2"})) add({"dfkaisb", "mingliu"});
      has_serifs({"ming", "sung", "明", "\xA9\xFA"}, {"hei", "黑", "\xB6\xC2"})
          ? add({"mingliu"})
          : add({"microsoftjhenghei"});
      return keys;
    case japanese_charset:
      has_serifs({"min", "明朝", "\x96\xBE\x92\xA9"},
                 {"goth", "kakugo", "ゴシ", "\x83\x53\x83\x56"})
          ? add({"msmincho", "yumincho"})
          : add({"msgothic", "yugothic"});
      return keys;
    case korean_charset:
      has_serifs({"batang", "myeongjo", "myungjo", "바탕", "\xB9\xD9\xC5\xC1"},
                 {"goth", "gulim", "dotum"})
          ? add({"batang"})
          : add({"malgungothic", "gulim"});
      return keys;
    default: return {};
  }
}

}  // namespace spool::worker
