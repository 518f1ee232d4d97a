#include "cli/arguments/values_file.hpp"

#include <array>
#include <map>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "cli/arguments/settings.hpp"
#include "os/input_file.hpp"
#include "os/terminal.hpp"

namespace spool::cli {
namespace {

std::string read_to_end(const std::string& file) {
  constexpr std::size_t longest = std::size_t{64} << 20U;  // In bytes. It stops /dev/zero.
  const os::Fd fd = file == "-" ? os::duplicate(os::standard_input) : os::open_for_reading(file);
  std::string text;
  std::array<char, 16384> part{};
  for (std::optional<std::size_t> count; count != std::size_t{0};) {
    os::wait_until_readable(fd.get());
    count = os::read_available(fd.get(), std::as_writable_bytes(std::span(part)));
    text.append(part.data(), count.value_or(0));
    if (text.size() > longest) throw UsageError("it is longer than the limit of 64 MiB");
  }
  return text;
}

// It takes the parser's events, since a tree would lose repeated names, and the 0 of 12.50.
class ValuesReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  bool null() override { return add(std::string()); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& digits) override {
    return add(digits);
  }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override {
    if (std::exchange(in_object_, true)) refuse_value();
    return true;
  }
  bool key(string_t& name) override {
    name_ = std::move(name);
    return true;
  }
  bool end_object() override { return true; }

  bool start_array(std::size_t /*size*/) override {
    if (!in_object_ || list_) refuse_value();
    list_.emplace();
    return true;
  }
  bool end_array() override {
    return add(std::exchange(list_, std::nullopt).value_or(std::vector<std::string>()));
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();  // It starts with "[its number] ".
    throw UsageError("it is not JSON: " + base::shortened(what.substr(what.find(' ') + 1), 300));
  }

  pdf::FieldValues values;

 private:
  [[noreturn]] void refuse_value() const {
    if (!in_object_) throw UsageError(R"(it must be one JSON object, such as {"name": "value"})");
    throw UsageError("the value of " + base::in_quotes(name_) +
                     " must be text, a number, true, false, null or a list of texts");
  }

  bool add(pdf::FieldValue value) {
    auto* const text = std::get_if<std::string>(&value);
    if (!in_object_ || (list_ && text == nullptr)) refuse_value();
    if (list_) {
      list_->push_back(std::move(*text));
    } else if (const auto [known, is_new] = places_.try_emplace(name_, values.size()); is_new) {
      values.emplace_back(name_, std::move(value));
    } else if (values[known->second].second != value) {
      throw UsageError(base::in_quotes(name_) + " is given twice, with different values");
    }
    return true;
  }

  bool in_object_ = false;
  std::string name_;
  std::optional<std::vector<std::string>> list_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace

pdf::FieldValues read_values_file(const std::string& file) {
  const std::string start =
      "--values: " + (file == "-" ? "standard input" : base::shortened(file)) + ": ";
  ValuesReader reader;
  const auto parse = [&](const auto& text) {
    constexpr bool to_the_end = true;
    constexpr bool with_comments = true;
    nlohmann::json::sax_parse(text, &reader, nlohmann::json::input_format_t::json, to_the_end,
                              with_comments);
  };
  try {
    const std::string text = read_to_end(file);
    if (text.starts_with("\xFF\xFE")) {  // PowerShell's > writes UTF-16.
      std::u16string units(text.size() / 2, u'\0');
      text.copy(reinterpret_cast<char*>(units.data()), 2 * units.size());
      parse(units);
    } else if (!base::valid_utf8(text)) {
      throw UsageError("it is not UTF-8; save it in that encoding");
    } else {
      parse(text);
    }
  } catch (const std::system_error& error) {
    const char* const hint = file.starts_with('{') ? "; it takes a file, or - for a pipe" : "";
    throw UsageError(start + error.code().message() + hint);
  } catch (const UsageError& error) {
    throw UsageError(start + error.what());
  }
  return std::move(reader.values);
}

}  // namespace spool::cli
