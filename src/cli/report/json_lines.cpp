#include "cli/report/json_lines.hpp"

#include <cmath>
#include <cstdint>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/io/words.hpp"
#include "cli/report/messages.hpp"

namespace spool::cli {
namespace {

using Json = nlohmann::ordered_json;

/// To three decimals, and whole numbers without any.
Json json_number(double value) {
  const double rounded = std::round(value * 1000) / 1000;
  const bool whole = rounded == std::floor(rounded) && rounded < 1e15;
  return whole ? Json(static_cast<std::int64_t>(rounded)) : Json(rounded);
}

/// A name that is not UTF-8 loses its odd bytes in JSON, so it is given exactly as well.
void add_path(Json& line, const std::string& key, const std::string& path) {
  line[key] = path;
  if (base::valid_utf8(path)) return;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    hex += {digits[byte / 16], digits[byte % 16]};
  }
  line[key + "_hex"] = hex;
}

Json json_warnings(const std::vector<pdf::Warning>& warnings) {
  Json list = Json::array();
  for (const pdf::Warning warning : warnings) list.push_back(to_string(warning));
  return list;
}

std::string finish_line(Json& line, const std::optional<pdf::Error>& error, JsonStyle style) {
  if (error) line["error"] = {{"code", to_string(error->code())}, {"message", message_for(*error)}};
  return line.dump(-1, ' ', style.ascii, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string json_line(const pdf::PageReport& report, JsonStyle style) {
  const bool made = report.status == pdf::PageStatus::ok;
  const bool sized = report.width > 0;
  Json line;
  add_path(line, "file", report.file.string());
  line["page"] = report.page ? Json(*report.page + 1) : Json();
  line["page_count"] = report.page_count ? Json(*report.page_count) : Json();
  line["status"] = to_string(report.status);
  line["output"] = nullptr;
  if (!report.output.empty()) add_path(line, "output", report.output.string());
  line["width"] = sized ? Json(report.width) : Json();
  line["height"] = sized ? Json(report.height) : Json();
  line["dpi"] = sized ? json_number(report.dpi) : Json();
  line["ms"] = json_number(std::chrono::duration<double, std::milli>(report.elapsed).count());
  line["warnings"] = json_warnings(report.warnings);
  if (report.chars) line["chars"] = *report.chars;
  if (style.text && made) line["text"] = report.text;
  return finish_line(line, report.error, style);
}

std::string json_line(const pdf::DocumentReport& report, JsonStyle style) {
  const pdf::Document& document = report.document;
  Json line;
  add_path(line, "file", report.file.string());
  line["status"] = report.error ? "failed" : "ok";
  line["page_count"] = document ? Json(document.page_count()) : Json();
  if (document) {
    line["pdf_version"] = document.pdf_version().empty() ? Json() : Json(document.pdf_version());
    line["encrypted"] = document.encrypted();
    line["metadata"] = document.metadata();
    line["warnings"] = json_warnings(document.warnings());
    Json& pages = line["pages"] = Json::array();
    for (int page = 0; page < document.page_count(); ++page) {
      const pdf::PageSize size = document.page_size(page);
      pages.push_back({{"page", page + 1},
                       {"width", json_number(size.width)},
                       {"height", json_number(size.height)}});
    }
  }
  return finish_line(line, report.error, style);
}

}  // namespace spool::cli
