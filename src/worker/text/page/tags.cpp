#include "worker/text/page/tags.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "worker/objects/structure_tree.hpp"
#include "worker/text/layers.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

using layout::Role;

// What the marked content around an object says of it.
struct Marking {
  int id = -1;                      // The MCID.
  pdfium::Object* form = nullptr;   // Whose content has that id. Null for the page's.
  std::optional<Role> artifact{};   // In place of an id.
  const Marking* around = nullptr;  // That of its form, in case the tree does not know the id.
};

// PDFium tells that a mark has a name among its properties, but not which.
std::optional<Role> artifact_role(pdfium::Mark* mark) {
  std::array<char16_t, 10> name{};
  unsigned long size = 0;
  pdfium::FPDFPageObjMark_GetName(mark, name.data(), sizeof name, &size);
  if (std::u16string_view(name.data()) != u"Artifact") return std::nullopt;
  const bool described = std::ranges::any_of(
      std::array{"Type", "Subtype", "Attached"},
      [&](auto key) { return pdfium::FPDFPageObjMark_GetParamValueType(mark, key) != 0; });
  return described ? Role::pagination : Role::artifact;
}

struct Markings {
  // True if the object or something in it has an id.
  bool add(pdfium::Object* object, pdfium::Object* form, const Marking* around) {
    Marking own{.form = form, .around = around};
    for (int at = 0, count = pdfium::FPDFPageObj_CountMarks(object); at < count; ++at) {
      pdfium::Mark* mark = pdfium::FPDFPageObj_GetMark(object, static_cast<unsigned long>(at));
      if (const std::optional<Role> role = artifact_role(mark)) own.artifact = role;
      pdfium::FPDFPageObjMark_GetParamIntValue(mark, "MCID", &own.id);
    }
    page_has_ids = page_has_ids || (own.id >= 0 && form == nullptr);
    if (own.id >= 0 || own.artifact || around != nullptr) around = &(of_object[object] = own);
    bool holds_ids = false;
    if (pdfium::FPDFPageObj_GetType(object) == pdfium::object_form) {
      // PDFium's parser bounds the depth.
      for (int at = 0, count = pdfium::FPDFFormObj_CountObjects(object); at < count; ++at) {
        auto* inner = pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(at));
        holds_ids = add(inner, object, around) || holds_ids;
      }
    }
    if (holds_ids) forms.insert(object);
    return holds_ids || own.id >= 0;
  }

  std::unordered_map<pdfium::Object*, Marking> of_object{};
  std::unordered_set<pdfium::Object*> forms{};  // Those that hold ids.
  bool page_has_ids = false;
};

std::optional<layout::Box> widget_area(const objects::Object& widget,
                                       const pdfium::Matrix& to_shown) {
  objects::Object rect = objects::entry(widget, "/Rect");
  if (!rect.isRectangle()) return std::nullopt;
  const auto [left, bottom, right, top] = rect.getArrayAsRectangle();
  const auto side = [](double value) {
    constexpr double farthest = 1e7;  // In points. It keeps the area finite.
    return static_cast<float>(std::clamp(value, -farthest, farthest));
  };
  return transformed(to_shown, {side(left), side(top), side(right), side(bottom)});
}

}  // namespace

layout::Tags read_tags(const LoadedPage& page, const PageObjects& objects,
                       const pdfium::Matrix& to_shown, std::vector<PageGlyph>& glyphs) {
  objects::Parser& parser = page.owner().parser();
  if (glyphs.empty() || !objects::StructureTree::exists(parser)) return {};
  Markings markings;
  for (pdfium::Object* object : page.top_objects()) markings.add(object, nullptr, nullptr);
  if (!markings.page_has_ids && markings.forms.empty()) return {};

  std::unordered_map<pdfium::Object*, int> form_numbers;
  std::vector<objects::Object> forms;
  if (!markings.forms.empty()) {
    match_forms(page, markings.forms, [&](pdfium::Object* form, const objects::Object& stored) {
      form_numbers[form] = forms.emplace_back(stored).getObjectID();
      return true;
    });
  }
  std::shared_ptr<objects::StructureTree>& tree = page.owner().structure_tree();
  if (!tree) tree = std::make_shared<objects::StructureTree>();
  objects::PageStructure found = tree->read(parser, page.index(), forms);
  if (found.contents.empty()) return {};

  std::vector<layout::Tag>& all = found.tags;
  const auto artifact = static_cast<std::uint32_t>(all.size());
  all.insert(all.end(), {{Role::artifact}, {Role::pagination}});
  const auto tag_of = [&](pdfium::Object* object) -> std::uint32_t {
    const auto own = markings.of_object.find(object);
    if (own == markings.of_object.end()) return 0;
    for (const Marking* marking = &own->second; marking != nullptr; marking = marking->around) {
      const auto form = form_numbers.find(marking->form);
      auto at = found.contents.end();
      if (form != form_numbers.end()) at = found.contents.find({form->second, marking->id});
      // Some tools wrap a whole page in a form, and leave the tree as it was.
      if (at == found.contents.end() && (marking->form == nullptr || !markings.page_has_ids)) {
        at = found.contents.find({0, marking->id});
      }
      if (at != found.contents.end()) return at->second;
      if (marking->artifact) return artifact + (marking->artifact == Role::pagination ? 1U : 0U);
    }
    return 0;
  };
  for_each_object(glyphs, [&](std::span<PageGlyph> of_one) {
    const std::uint32_t tag = of_one[0].object ? tag_of(of_one[0].object->handle) : 0;
    for (PageGlyph& each : of_one) each.glyph.tag = tag;
  });
  const auto add_areas = [&](const auto& drawn) {
    for (const PlacedObject& object : drawn) {
      const layout::Box shown = intersection(object.bounds, object.clip);
      std::optional<layout::Box>& area = all[tag_of(object.handle)].area;
      if (!shown.empty()) area = united(area.value_or(shown), shown);
    }
  };
  add_areas(objects.images);
  add_areas(objects.shadings);
  add_areas(objects.paths);
  for (const auto& [tag, widget] : found.widgets) all[tag].area = widget_area(widget, to_shown);
  const auto is_heading = [](const layout::Tag& tag) { return tag.role == Role::heading; };
  const bool several = std::ranges::count_if(all, is_heading) > 1;
  return {std::move(all),
          [several, tree, &parser] { return several || tree->has_headings(parser); }};
}

}  // namespace spool::worker
