#include "cli/report/json_lines.hpp"

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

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

Json json_box(const pdf::Bounds& box) {
  return {json_number(box.x0), json_number(box.y0), json_number(box.x1), json_number(box.y1)};
}

Json json_words(const std::vector<pdf::Word>& words) {
  Json list = Json::array();
  for (const pdf::Word& word : words) {
    Json& entry = list.emplace_back();
    entry["text"] = word.text;
    entry["box"] = json_box(word.box);
    entry["line"] = word.line;
    entry["block"] = word.block;
  }
  return list;
}

void add_facts(Json& line, const std::optional<pdf::PageFacts>& facts) {
  line["needs_ocr"] = facts ? Json(facts->needs_ocr) : Json();
  line["image_coverage"] = facts ? json_number(facts->image_coverage) : Json();
  line["image_dpi"] = facts && facts->image_dpi ? json_number(*facts->image_dpi) : Json();
  line["invisible_chars"] = facts ? Json(facts->invisible_chars) : Json();
  line["unmapped_chars"] = facts ? Json(facts->unmapped_chars) : Json();
}

Json json_outline(const std::vector<pdf::OutlineEntry>& entries) {
  Json list = Json::array();
  for (const pdf::OutlineEntry& entry : entries) {
    Json& item = list.emplace_back();
    item["title"] = entry.title;
    item["page"] = entry.page ? Json(*entry.page + 1) : Json();
    item["children"] = json_outline(entry.children);
  }
  return list;
}

Json json_links(const std::vector<pdf::Link>& links) {
  Json list = Json::array();
  for (const pdf::Link& link : links) {
    Json& entry = list.emplace_back();
    entry["box"] = json_box(link.box);
    entry[link.page ? "page" : "uri"] = link.page ? Json(*link.page + 1) : Json(link.uri);
  }
  return list;
}

void add_page_info(Json& page, const std::optional<pdf::PageInfo>& info) {
  page["label"] = info && !info->label.empty() ? Json(info->label) : Json();
  page["rotation"] = info ? Json(info->rotation) : Json();
  page["links"] = info ? json_links(info->links) : Json();
  if (info && info->links_truncated) page["links_truncated"] = true;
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
  if (report.chars) {
    line["chars"] = *report.chars;
    add_facts(line, report.facts);
  }
  if (style.text && made) line["text"] = report.text;
  if (style.words) line["words"] = made ? json_words(report.words) : Json();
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
      add_page_info(pages.back(), report.pages.at(static_cast<std::size_t>(page)));
    }
    line["outline"] = json_outline(document.outline().entries);
    if (document.outline().truncated) line["outline_truncated"] = true;
  }
  return finish_line(line, report.error, style);
}

}  // namespace spool::cli
