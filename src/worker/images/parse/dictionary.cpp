#include "worker/images/parse/dictionary.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

namespace spool::worker::images {
namespace {

using std::string_view;

constexpr string_view blanks = " \t\r\n";
constexpr string_view decimal_digits = "0123456789";

// It may be the empty string, if that is all there is.
string_view cut_end(string_view& text, string_view characters) {
  const string_view end = text.substr(text.find_last_not_of(characters) + 1);
  text.remove_suffix(end.size());
  return end;
}

bool is_count(string_view word) {
  return !word.empty() && word.find_first_not_of(decimal_digits) == word.npos;
}

std::uint32_t object_number(string_view digits) {
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

struct Value {
  enum class Kind { word, name, string, reference, array, dictionary };

  bool is_name(string_view name) const { return kind == Kind::name && text == name; }

  bool has_reference() const {
    return kind == Kind::reference || std::ranges::any_of(items, &Value::has_reference);
  }

  std::optional<bool> boolean() const {
    if (kind != Kind::word || (text != "true" && text != "false")) return std::nullopt;
    return text == "true";
  }

  std::optional<int> integer() const {
    if (kind != Kind::word) return std::nullopt;
    string_view digits = text;
    if (string_view whole = text; !cut_end(whole, "0").empty() && whole.ends_with('.')) {
      digits = whole.substr(0, whole.size() - 1);
    }
    int number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    return number;
  }

  Kind kind = Kind::word;
  string_view text{};
  string_view key{};     // In a dictionary.
  string_view source{};  // Likewise: all of the entry.
  std::vector<Value> items{};
};

class Parser {
 public:
  explicit Parser(string_view text) : rest_(text) {}

  bool take(string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  string_view rest() const { return rest_; }

  std::optional<Value> value(int depth = 0) {
    if (depth > 8) return std::nullopt;
    if (take("<<")) return container(Value::Kind::dictionary, ">>", depth);
    if (take("[")) return container(Value::Kind::array, "]", depth);
    if (take("/")) return Value{Value::Kind::name, word()};
    if (take("(")) return literal_string();
    if (take("<")) {
      take_until(rest_.find_first_not_of("0123456789abcdefABCDEF \t\r\n"));
      return take(">") ? std::optional(Value{Value::Kind::string}) : std::nullopt;
    }
    const string_view text = word();
    const bool is_number = !text.empty() && text.find_first_not_of("0123456789+-.") == text.npos;
    if (!is_number && text != "true" && text != "false" && text != "null") return std::nullopt;
    if (Parser ahead = *this;
        is_count(text) && is_count(ahead.next_word()) && ahead.next_word() == "R") {
      *this = ahead;
      return Value{Value::Kind::reference, text};
    }
    return Value{Value::Kind::word, text};
  }

 private:
  string_view take_until(std::size_t end) {
    const string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_blanks() { take_until(rest_.find_first_not_of(blanks)); }

  // It stops at an escape and at any unusual byte, where nothing else can start.
  string_view word() {
    const auto end = std::ranges::find_if(rest_, [](char c) {
      return c <= ' ' || c > '~' || string_view("()<>[]{}/%#").find(c) != string_view::npos;
    });
    return take_until(static_cast<std::size_t>(end - rest_.begin()));
  }

  string_view next_word() {
    skip_blanks();
    return word();
  }

  std::optional<Value> literal_string() {
    for (int open = 1; open > 0;) {
      if (rest_.empty()) return std::nullopt;
      const char c = take_until(1)[0];
      if (c == '\\') take_until(1);
      open += c == '(' ? 1 : c == ')' ? -1 : 0;
    }
    return Value{Value::Kind::string};
  }

  std::optional<Value> container(Value::Kind kind, string_view end, int depth) {
    Value all{kind};
    while (!take(end)) {
      const string_view start = rest_;
      string_view key;
      if (kind == Value::Kind::dictionary) {
        if (!take("/")) return std::nullopt;
        key = word();
        if (std::ranges::count(all.items, key, &Value::key) != 0) return std::nullopt;
      }
      std::optional<Value> item = value(depth + 1);
      if (!item) return std::nullopt;
      item->key = key;
      item->source = start.substr(0, start.size() - rest_.size());
      all.items.push_back(std::move(*item));
    }
    return all;
  }

  string_view rest_;
};

// Takes an object's number and generation off the end. 0 if they are not there.
std::uint32_t cut_object_number(string_view& text) {
  cut_end(text, blanks);
  if (cut_end(text, decimal_digits).empty()) return 0;
  cut_end(text, blanks);
  return object_number(cut_end(text, decimal_digits));
}

bool ends_between_objects(string_view text) {
  for (;;) {
    const bool ended = cut_end(text, blanks).find_first_of("\r\n") != string_view::npos;
    if (text.ends_with("endobj")) return true;
    const string_view line = text.substr(text.find_last_of("\r\n") + 1);
    if (!ended || !line.starts_with('%')) return false;
    if (line.starts_with("%PDF-") || line.starts_with("%%EOF")) return true;
    text.remove_suffix(line.size());
  }
}

Dictionary::Decode decode_of(const Value& array) {
  const auto repeats = [&](int first, int second) {
    const auto& items = array.items;
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (items[at].integer() != (at % 2 == 0 ? first : second)) return false;
    }
    return true;
  };
  if (array.kind != Value::Kind::array) return Dictionary::Decode::other;
  if (repeats(0, 1)) return Dictionary::Decode::plain;
  return repeats(1, 0) ? Dictionary::Decode::inverted : Dictionary::Decode::other;
}

template <class T>
bool assign(T& field, std::optional<T> value) {
  if (value) field = *value;
  return value.has_value();
}

std::optional<Dictionary::Fax> fax_of(const Value& parameters) {
  if (parameters.kind != Value::Kind::dictionary) return std::nullopt;
  Dictionary::Fax fax;
  int k = 0;
  for (const Value& entry : parameters.items) {
    const string_view key = entry.key;
    const bool known = (key == "K" && assign(k, entry.integer())) ||
                       (key == "Columns" && assign(fax.columns, entry.integer())) ||
                       (key == "Rows" && assign(fax.rows, entry.integer())) ||
                       (key == "BlackIs1" && assign(fax.black_is_1, entry.boolean())) ||
                       (key == "EncodedByteAlign" && assign(fax.byte_aligned, entry.boolean())) ||
                       (key == "EndOfLine" && entry.boolean() == false) || key == "EndOfBlock";
    if (!known) return std::nullopt;
  }
  return k < 0 ? std::optional(fax) : std::nullopt;
}

// PDFium takes the parameters of a list of filters only from a list, and of one only from one.
void read_parameters(const Value& parameters, bool filters_in_list, Dictionary& image) {
  const bool in_list = parameters.kind == Value::Kind::array && parameters.items.size() == 1;
  const Value& own = in_list ? parameters.items[0] : parameters;
  image.has_parameters =
      own.text != "null" && (own.kind != Value::Kind::dictionary || !own.items.empty());
  if (in_list == filters_in_list) image.fax = fax_of(own);
}

std::optional<Dictionary> interpret(const Value& dictionary, std::uint32_t number) {
  // These change no pixel, or PDFium tells their effect.
  constexpr std::array<string_view, 13> harmless{
      "Type",   "Name",     "Length", "DL", "Width",        "Height",   "Filter",
      "Intent", "Metadata", "OC",     "ID", "StructParent", "ImageName"};
  const auto find = [&](string_view key) {
    const auto found = std::ranges::find(dictionary.items, key, &Value::key);
    return found == dictionary.items.end() ? Value{} : *found;
  };
  if (!find("Subtype").is_name("Image")) return std::nullopt;
  Dictionary image{.number = number,
                   .width = find("Width").integer().value_or(0),
                   .height = find("Height").integer().value_or(0)};
  const Value filters = find("Filter");
  const Value parameters = find("DecodeParms");
  if (!filters.has_reference() && !parameters.has_reference()) {
    image.coding = std::string(filters.source).append(parameters.source);
  }
  const Value space = find("ColorSpace");
  if (space.is_name("DeviceGray")) {
    image.space = Dictionary::Space::gray;
  } else if (space.is_name("DeviceRGB")) {
    image.space = Dictionary::Space::rgb;
  } else if (space.kind != Value::Kind::array && space.kind != Value::Kind::reference) {
    return std::nullopt;
  }
  for (const Value& entry : dictionary.items) {
    const string_view key = entry.key;
    if (key == "BitsPerComponent") {
      image.bits = entry.integer().value_or(0);
    } else if (key == "Decode") {
      // PDFium takes missing numbers for zeros.
      const bool whole = entry.items.size() == (image.space == Dictionary::Space::rgb ? 6 : 2) &&
                         image.space != Dictionary::Space::other;
      image.decode = whole ? decode_of(entry) : Dictionary::Decode::other;
    } else if (key == "DecodeParms") {
      read_parameters(entry, filters.kind == Value::Kind::array, image);
      if (!image.coding) image.fax.reset();
    } else if (key == "SMask") {
      if (entry.kind == Value::Kind::reference) image.soft_mask = object_number(entry.text);
      if (image.soft_mask == 0) return std::nullopt;
    } else if (key != "Subtype" && key != "ColorSpace" && std::ranges::count(harmless, key) == 0 &&
               !(key == "Interpolate" && assign(image.interpolate, entry.boolean())) &&
               !(key == "ImageMask" && entry.boolean() == false)) {
      return std::nullopt;
    }
  }
  return image;
}

}  // namespace

std::optional<Dictionary> read_dictionary(string_view before) {
  constexpr string_view keyword = "obj";
  const std::size_t start = before.rfind(keyword);
  if (start == before.npos) return std::nullopt;
  string_view earlier = before.substr(0, start);
  const std::uint32_t number = cut_object_number(earlier);
  if (number == 0 || !ends_between_objects(earlier)) return std::nullopt;
  Parser parser(before.substr(start + keyword.size()));
  const std::optional<Value> dictionary = parser.value();
  if (!dictionary || dictionary->kind != Value::Kind::dictionary || !parser.take("stream") ||
      parser.rest().find_first_not_of(blanks) != string_view::npos) {
    return std::nullopt;
  }
  return interpret(*dictionary, number);
}

}  // namespace spool::worker::images
