#include "worker/objects/structure_tree.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>

#include <qpdf/QPDFNumberTreeObjectHelper.hh>

// The parent tree names the elements that own a page's content. Their ancestors are marked, and the
// walk from the root enters only those.

namespace spool::worker::objects {

// One kid may stand alone, without an array.
class Kids {
 public:
  explicit Kids(const Object& element) : kids_(entry(element, "/K")), several_(kids_.isArray()) {}
  int size() { return several_ ? kids_.getArrayNItems() : int{!kids_.isNull()}; }
  Object operator[](int at) { return several_ ? kids_.getArrayItem(at) : kids_; }

 private:
  Object kids_;
  bool several_;
};

namespace {

using layout::Role;

constexpr int deepest_element = 128;  // Web pages reach half of this. It bounds the stack.
constexpr int deepest_heading = 6;
// In kids that are looked at for one page.
constexpr int most_kids_on_page = 1'000'000;
constexpr int most_kids_unguided = 4000;  // With no parent tree, all the document's count.

struct Type {
  Role role = Role::phrase;
  int level = 0;  // 0 for H, whose level is that of its section.
  bool section = false;
};

std::optional<Type> standard_type(std::string_view name) {
  using enum Role;
  static const std::map<std::string_view, Role> roles{
      {"/Document", group},
      {"/DocumentFragment", group},
      {"/Part", group},
      {"/Art", group},
      {"/Sect", group},
      {"/Div", group},
      {"/BlockQuote", group},
      {"/TOC", group},
      {"/Index", group},
      {"/Span", phrase},
      {"/Link", phrase},
      {"/NonStruct", phrase},
      {"/Aside", aside},
      {"/P", paragraph},
      {"/BibEntry", paragraph},
      {"/H", heading},
      {"/TOCI", Role::entry},
      {"/L", list},
      {"/LI", item},
      {"/Lbl", label},
      {"/Table", table},
      {"/THead", table_head},
      {"/TR", row},
      {"/TD", cell},
      {"/TH", head_cell},
      {"/Figure", figure},
      {"/Caption", caption},
      {"/Formula", formula},
      {"/Code", code},
      {"/Note", note},
      {"/FENote", note},
      {"/Form", field},
      {"/Artifact", artifact},
      // Word's and LibreOffice's, which their role maps would blur.
      {"/Header", pagination},
      {"/Footer", pagination},
      {"/Preformatted Text", code}};
  if (const auto found = roles.find(name); found != roles.end()) {
    return Type{.role = found->second, .section = name == "/Sect"};
  }
  if (name == "/Title") return Type{heading, 1};
  if (name.size() > 2 && name.starts_with("/H") && name[2] != '0' &&
      name.find_first_not_of("0123456789", 2) == name.npos) {
    return Type{heading, name.size() > 3 ? deepest_heading : name[2] - '0'};
  }
  return std::nullopt;
}

Type type_of(const Object& element, const Object& root) {
  constexpr int longest_chain = 8;  // A role map may loop.
  std::string name = name_of(entry(element, "/S"));
  Object space = entry(element, "/NS");
  for (int step = 0; step < longest_chain && !name.empty(); ++step) {
    if (const std::optional<Type> type = standard_type(name)) return *type;
    std::vector<Object> mapped = as_list(entry(entry(space, "/RoleMapNS"), name));
    if (mapped.empty()) mapped = as_list(entry(entry(root, "/RoleMap"), name));
    name = mapped.empty() ? "" : name_of(mapped[0]);
    space = mapped.size() > 1 ? mapped[1] : Object::newNull();
  }
  return {};
}

void read_spans(const Object& cell, const Object& root, layout::Tag& tag) {
  constexpr std::int64_t widest_span = 1000;  // As in HTML.
  // A cell has a few at most, and all cells may share one long array.
  const auto few_of = [](Object list) {
    constexpr int most = 16;
    return list.isArray() && list.getArrayNItems() > most ? std::vector<Object>() : as_list(list);
  };
  const auto read = [&](const Object& attributes) {
    for (const Object& each : few_of(attributes)) {
      for (auto [key, span] :
           {std::pair("/RowSpan", &tag.row_span), {"/ColSpan", &tag.column_span}}) {
        const std::int64_t value = integer_of(entry(each, key));
        if (value > 0) *span = static_cast<int>(std::min(value, widest_span));
      }
    }
  };
  for (Object name : few_of(entry(cell, "/C"))) {
    if (name.isName()) read(entry(entry(root, "/ClassMap"), name.getName()));
  }
  read(entry(cell, "/A"));
}

Object tree_root(Parser& parser) { return entry(parser.catalog(), "/StructTreeRoot"); }

bool holds_a_heading(const Object& element, const Object& root, int depth, int& kids_left) {
  Kids kids(element);
  for (int at = 0; at < kids.size() && depth < deepest_element && --kids_left > 0; ++at) {
    const Object kid = kids[at];
    const Role role = type_of(kid, root).role;
    // A title is a style that many use who mark no heading.
    if (role == Role::heading && name_of(entry(kid, "/S")) != "/Title") return true;
    if ((role == Role::group || role == Role::phrase) &&
        holds_a_heading(kid, root, depth + 1, kids_left)) {
      return true;
    }
  }
  return false;
}

}  // namespace

class StructureTree::Reader {
 public:
  Reader(StructureTree& tree, const Object& root, const Object& page)
      : tree_(tree), root_(root), page_(page) {}

  PageStructure read(std::span<const Object> forms) {
    mark_owners(entry(page_, "/StructParents"));
    for (const Object& form : forms) {
      if (forms_.insert(form.getObjectID()).second) mark_owners(entry(form, "/StructParents"));
    }
    guided_ = !marked_.empty();
    kids_left_ = guided_ ? most_kids_on_page : most_kids_unguided;
    for (const Object& annotation : as_list(entry(page_, "/Annots"))) {
      if (is_widget(annotation)) mark_owners(entry(annotation, "/StructParent"));
    }
    found_.tags.emplace_back();
    add_kids(root_, {});
    return kids_left_ > 0 ? std::move(found_) : PageStructure{};
  }

  std::size_t elements_read() const { return entered_.size(); }

 private:
  struct Marked {
    bool owns_content = false;
    std::vector<int> kids{};  // Those that are marked, by their object numbers.
  };
  // What the kids of an element inherit.
  struct Place {
    std::uint32_t tag = 0;
    int depth = 0;
    int sections = 0;
    int page = 0;  // Its object number, or 0 if no element says.
    bool in_table = false;
  };

  static bool is_widget(const Object& object) {
    return name_of(entry(object, "/Subtype")) == "/Widget";
  }

  Object owners_of(Object key) {
    Object numbers = entry(root_, "/ParentTree");
    Object owners = Object::newNull();
    if (!key.isInteger() || !numbers.isDictionary() || page_.getOwningQPDF() == nullptr) {
      return owners;
    }
    try {
      QPDFNumberTreeObjectHelper(numbers, *page_.getOwningQPDF(), false)
          .findObject(key.getIntValue(), owners);
    } catch (const std::runtime_error& error) {
      if (!is_parser_error(error)) throw;
    }
    return owners;
  }

  void mark_owners(const Object& key) {
    for (Object element : as_list(owners_of(key))) {
      if (!element.isIndirect() || !element.isDictionary()) continue;
      auto [at, is_new] = marked_.try_emplace(element.getObjectID());
      at->second.owns_content = true;
      for (int depth = 0; is_new && depth < deepest_element; ++depth) {
        const int kid = element.getObjectID();
        element = entry(element, "/P");
        if (!element.isDictionary()) break;
        std::tie(at, is_new) = marked_.try_emplace(element.getObjectID());
        at->second.kids.push_back(kid);
      }
    }
  }

  // Where the marked kids of an element are, in order.
  std::vector<int> places_of(const Object& element, Kids& kids, const Marked& marked) {
    constexpr int few_kids = 64;  // To search so few again costs less than to remember them.
    std::unordered_map<int, int> own;
    auto& places = kids.size() > few_kids ? tree_.places_[element.getObjGen()] : own;
    if (places.empty()) {
      for (int at = 0; at < kids.size(); ++at) places.emplace(kids[at].getObjectID(), at);
    }
    std::vector<int> found;
    for (const int kid : marked.kids) {
      if (const auto at = places.find(kid); at != places.end()) found.push_back(at->second);
    }
    std::ranges::sort(found);
    return found;
  }

  void add_kids(const Object& element, const Place& place) {
    Kids kids(element);
    const auto marked = marked_.find(element.getObjectID());
    // What lies loose in a whole document is left to geometry, or each page would read all of it.
    const bool owner =
        marked != marked_.end() && marked->second.owns_content && kids.size() <= most_kids_unguided;
    const Role role = found_.tags[place.tag].role;
    const auto add_run = [&](int first, int end) {
      for (int at = first; at < end && kids_left_ > 0; ++at) add_kid(kids[at], place, owner);
    };
    // A row's empty cells count too.
    if (!guided_ || owner || role == Role::row) return add_run(0, kids.size());
    // Some files do not name the root as a parent.
    if (marked == marked_.end()) {
      return add_run(0, place.tag == 0 ? std::min(kids.size(), most_kids_unguided) : 0);
    }
    constexpr int most_empty_rows = 50;  // Between two on one page.
    int end = 0;
    for (const int at : places_of(element, kids, marked->second)) {
      const bool bridges = place.in_table && end > 0 && at - end <= most_empty_rows;
      add_run(bridges ? end : at, at + 1);
      end = at + 1;
    }
  }

  void add_kid(Object kid, const Place& place, bool of_owner) {
    if (--kids_left_ <= 0) return;
    const int own_page = entry(kid, "/Pg").getObjectID();
    const int page = own_page != 0 ? own_page : place.page;
    const bool on_page = page == 0 ? of_owner : page == page_.getObjectID();
    if (kid.isInteger()) {
      if (on_page) add_content(0, kid.getIntValue(), place);
    } else if (Object id = entry(kid, "/MCID"); id.isInteger()) {
      const int form = entry(kid, "/Stm").getObjectID();
      if (form == 0 ? on_page : forms_.contains(form) && (on_page || page == 0)) {
        add_content(form, id.getIntValue(), place);
      }
    } else if (Object object = entry(kid, "/Obj"); !object.isNull()) {
      if (!on_page || !is_widget(object)) return;
      found_.widgets.emplace_back(add_tag({Role::field, place.tag}), object);
    } else if (kid.isDictionary() && place.depth < deepest_element &&
               (!kid.isIndirect() || entered_.insert(kid.getObjectID()).second)) {
      add_element(kid, place, page);
    }
  }

  void add_element(const Object& element, const Place& place, int page) {
    const Type type = type_of(element, root_);
    layout::Tag tag{type.role, place.tag};
    if (tag.role == Role::heading) {
      tag.level = std::clamp(type.level > 0 ? type.level : place.sections, 1, deepest_heading);
    }
    if (tag.role == Role::cell || tag.role == Role::head_cell) read_spans(element, root_, tag);
    const bool in_table = tag.role == Role::table || (place.in_table && tag.role != Role::row);
    add_kids(element,
             {add_tag(tag), place.depth + 1, place.sections + int{type.section}, page, in_table});
  }

  void add_content(int form, std::int64_t id, const Place& place) {
    found_.contents.emplace(std::pair(form, id), add_tag({Role::phrase, place.tag}));
  }

  std::uint32_t add_tag(const layout::Tag& tag) {
    found_.tags.push_back(tag);
    return static_cast<std::uint32_t>(found_.tags.size() - 1);
  }

  StructureTree& tree_;
  Object root_;
  Object page_;
  std::set<int> forms_;
  std::unordered_map<int, Marked> marked_;  // By object number.
  std::unordered_set<int> entered_;         // A tree may loop, or share a branch.
  bool guided_ = false;
  int kids_left_ = 0;
  PageStructure found_;
};

bool StructureTree::exists(Parser& parser) { return tree_root(parser).isDictionary(); }

PageStructure StructureTree::read(Parser& parser, int index, std::span<const Object> forms) {
  Object page = parser.page(index);
  if (!page.isDictionary()) return {};
  Reader reader(*this, tree_root(parser), page);
  PageStructure found = reader.read(forms);
  parser.count_as_read(reader.elements_read());
  return found;
}

bool StructureTree::has_headings(Parser& parser) {
  if (!has_headings_) {
    int kids_left = 400;  // Enough to pass a cover, a preface and the contents.
    const Object root = tree_root(parser);
    has_headings_ = holds_a_heading(root, root, 0, kids_left);
  }
  return *has_headings_;
}

}  // namespace spool::worker::objects
