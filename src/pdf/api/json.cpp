#include <spool/pdf/json.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace spool::pdf {
namespace {

using Json = nlohmann::ordered_json;

/// An object that grows makes deep copies of its members, since their keys are const.
Json object_with_room(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}
constexpr std::size_t room_in_line = 48;  // In members. A page's line has fewer.

/// Turns any member of a result into JSON.
struct ToJson {
  template <class T>
  Json operator()(const T& value) const {
    if constexpr (detail::HasFields<T>) {
      std::size_t count = 0;
      detail::for_each_field(value,
                             [&](const auto& /*field*/, const auto& /*member*/) { ++count; });
      Json object = object_with_room(count);
      add_fields(object, value);
      return object;
    } else if constexpr (NamedEnum<T>) {
      return to_string(value);
    } else {
      return value;
    }
  }
  /// To three decimals, and whole numbers without any.
  Json operator()(double value) const {
    const double rounded = std::abs(value) < 1e15 ? std::round(value * 1000) / 1000 : value;
    const bool whole = rounded == std::floor(rounded) && std::abs(rounded) < 1e15;
    return whole ? Json(static_cast<std::int64_t>(rounded)) : Json(rounded);
  }
  Json operator()(const Bounds& box) const {
    return list_of(std::array{box.x0, box.y0, box.x1, box.y1});
  }
  Json operator()(const FieldValue& value) const { return std::visit(*this, value); }
  Json operator()(const PageSize& size) const {
    return list_of(std::array{size.width, size.height});
  }
  template <class T>
  Json operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : Json();
  }
  template <class T>
  Json operator()(const std::vector<T>& items) const {
    return list_of(items);
  }
  template <class Items>
  Json list_of(const Items& items) const {
    Json::array_t list;
    list.reserve(items.size());
    for (const typename Items::value_type& item : items) list.push_back((*this)(item));
    return list;
  }

  template <class Field, class T>
  void add_field(Json& object, const Field& field, const T& value) const {
    Json json = (*this)(value);
    if (field.traits.sparse && json == (*this)(T())) return;
    if (field.traits.page_number && json.is_number()) json = json.get<int>() + 1;
    if (field.traits.flattened) return object.update(json);
    object[field.name] = std::move(json);
  }
  void add_fields(Json& object, const auto& owner) const {
    detail::for_each_field(
        owner, [&](const auto& field, const auto& value) { add_field(object, field, value); });
  }
};
constexpr ToJson json_of;

Json page_number(std::optional<int> page) { return page ? Json(*page + 1) : Json(); }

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

void add_picture(Json& line, int width, int height, double dpi) {
  line["width"] = width > 0 ? Json(width) : Json();
  line["height"] = width > 0 ? Json(height) : Json();
  line["dpi"] = width > 0 ? json_of(dpi) : Json();
}

Json milliseconds(std::chrono::nanoseconds time) {
  return json_of(std::chrono::duration<double, std::milli>(time).count());
}

/// Adds the fields for which `wanted(name)` is true. A part is there only if it was asked for.
void add_wanted(Json& line, const Page& page, Parts asked, const auto& wanted) {
  detail::for_each_field(page.content(), [&](const auto& field, const auto& value) {
    if (!wanted(std::string_view(field.name))) return;
    if (page) {
      json_of.add_field(line, field, value);
    } else if (!field.traits.sparse) {
      line[field.name] = nullptr;
    }
    const std::optional<Part> part = from_string<Part>(field.name);
    if (part && !asked.contains(*part) && line[field.name].is_null()) line.erase(field.name);
  });
}

void add_content(Json& line, const Page& page, Parts asked, const JsonStyle& style) {
  add_wanted(line, page, asked,
             [&](std::string_view name) { return style.text || name != "text"; });
}

Json picture_of(const Page& page) {
  Json object = object_with_room(room_in_line);
  add_picture(object, page.width(), page.height(), page.dpi());
  object["ms"] = milliseconds(page.elapsed());
  object["warnings"] = json_of(page.warnings());
  return object;
}

void add_page_info(Json& page, const std::optional<PageInfo>& info) {
  page["label"] = info && !info->label.empty() ? Json(info->label) : Json();
  page["rotation"] = info ? Json(info->rotation) : Json();
  page["links"] = info ? json_of(info->links) : Json();
  if (info && info->links_truncated) page["links_truncated"] = true;
}

std::string text_of(const Json& json, const JsonStyle& style) {
  return json.dump(-1, ' ', style.ascii, Json::error_handler_t::replace);
}

std::string finish_line(Json& line, const std::optional<Error>& error, const JsonStyle& style) {
  if (error) {
    line["error"] = {{"code", to_string(error->code())},
                     {"message", style.message ? style.message(*error) : error->what()}};
  }
  return text_of(line, style);
}

}  // namespace

std::string to_json(const Page& page, const JsonStyle& style) {
  Json object = picture_of(page);
  add_content(object, page, {}, style);
  return text_of(object, style);
}

std::optional<std::string> field_to_json(const Page& page, std::string_view field) {
  Json object = picture_of(page);
  // The parts that are not wanted are not converted.
  add_wanted(object, page, {},
             [&](std::string_view name) { return name == field || !from_string<Part>(name); });
  const auto found = object.find(std::string(field));
  return found == object.end() ? std::nullopt : std::optional(text_of(*found, {}));
}

std::string to_json(const std::vector<Attachment>& list) { return text_of(json_of(list), {}); }

std::string to_json(const std::vector<EmbeddedImage>& list) { return text_of(json_of(list), {}); }

std::string to_json(const PageReport& report, const JsonStyle& style) {
  Json line = object_with_room(room_in_line);
  add_path(line, "file", report.file.string());
  line["page"] = page_number(report.page);
  line["page_count"] = json_of(report.page_count);
  line["status"] = to_string(report.status);
  line["output"] = nullptr;
  if (!report.output.empty()) add_path(line, "output", report.output.string());
  if (const std::optional<ExtractedFile>& file = report.extracted) {
    line["kind"] = json_of(file->kind);
    line["name"] = file->kind == FileKind::attachment ? Json(file->name) : Json();
    line["size"] = json_of(file->size);
    add_picture(line, report.width, report.height, 0);
    line.erase("dpi");
    return finish_line(line, report.error, style);
  }
  add_picture(line, report.width, report.height, report.dpi);
  line["ms"] = milliseconds(report.elapsed);
  line["warnings"] = json_of(report.warnings);
  if (report.chars) {
    line["chars"] = *report.chars;
    // A skipped page has no result, but has the facts that its record holds.
    Json facts = json_of(report.facts.value_or(PageFacts()));
    for (Json& fact : facts) {
      if (!report.facts) fact = nullptr;
    }
    line.update(facts);
  }
  add_content(line, report.result, report.parts, style);
  return finish_line(line, report.error, style);
}

std::string to_json(const DocumentReport& report, const JsonStyle& style) {
  const Document& document = report.document;
  Json line;
  add_path(line, "file", report.file.string());
  line["status"] = report.error ? "failed" : "ok";
  line["page_count"] = document ? Json(document.page_count()) : Json();
  if (document) {
    line["pdf_version"] = document.pdf_version().empty() ? Json() : Json(document.pdf_version());
    line["encrypted"] = document.encrypted();
    line["metadata"] = document.metadata();
    line["warnings"] = json_of(document.warnings());
    Json& pages = line["pages"] = Json::array();
    for (int page = 0; page < document.page_count(); ++page) {
      const PageSize size = document.page_size(page);
      pages.push_back(
          {{"page", page + 1}, {"width", json_of(size.width)}, {"height", json_of(size.height)}});
      if (page < std::ssize(report.pages)) {
        add_page_info(pages.back(), report.pages[static_cast<std::size_t>(page)]);
      }
    }
    line["outline"] = json_of(document.outline().entries);
    if (document.outline().truncated) line["outline_truncated"] = true;
    for (Json& attachment : line["attachments"] = json_of(report.attachments))
      attachment.erase("id");
  }
  return finish_line(line, report.error, style);
}

}  // namespace spool::pdf
