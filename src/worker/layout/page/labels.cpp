#include "worker/layout/page/labels.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "worker/layout/unicode.hpp"

namespace spool::worker::layout {
namespace {

using Chars = std::u32string_view;

bool is_in_set(char32_t c, Chars set) { return set.find(c) != Chars::npos; }

// 0 to 9, or -1. ASCII, full-width, Arabic, Persian, Devanagari and Thai.
int digit_value(char32_t c) {
  for (const char32_t zero : Chars(U"0０٠۰०๐")) {
    if (c >= zero && c <= zero + 9) return static_cast<int>(c - zero);
  }
  return -1;
}

// Reads a line from its start.
class LabelReader {
 public:
  explicit LabelReader(Chars text) : text_(text) {}

  std::size_t place() const { return at_; }
  bool at_end() const { return at_ == text_.size(); }
  char32_t next() const { return at_end() ? 0 : text_[at_]; }
  Chars rest() const { return text_.substr(at_); }

  // Each of these takes nothing if it gives 0 or false.
  char32_t take(Chars set) { return is_in_set(next(), set) ? text_[at_++] : 0; }

  // From 1 for the first of these.
  int take_ordinal(Chars set) {
    const char32_t c = take(set);
    return c == 0 ? 0 : static_cast<int>(set.find(c)) + 1;
  }

  // One more than its value.
  int take_number(std::size_t most_digits) {
    int value = 0;
    std::size_t end = at_;
    for (; end < text_.size() && digit_value(text_[end]) >= 0; ++end) {
      if (end - at_ == most_digits) return 0;
      value = 10 * value + digit_value(text_[end]);
    }
    return std::exchange(at_, end) == end ? 0 : value + 1;
  }

  // Up to 39, in one case.
  int take_roman() {
    constexpr std::array<Chars, 10> units{U"",  U"i",  U"ii",  U"iii",  U"iv",
                                          U"v", U"vi", U"vii", U"viii", U"ix"};
    constexpr std::size_t longest = 7;
    std::u32string word;
    for (const char32_t c : rest().substr(0, longest + 1)) {
      if (kind_of(c) != Kind::lower && kind_of(c) != Kind::upper) break;
      if (kind_of(c) != kind_of(next())) return 0;
      word += lower_case(c);
    }
    const std::size_t tens = std::min(word.find_first_not_of(U'x'), word.size());
    const auto* unit = std::ranges::find(units, Chars(word).substr(tens));
    if (tens > 3 || unit == units.end()) return 0;
    at_ += word.size();
    return static_cast<int>(10 * tens) + static_cast<int>(unit - units.begin());
  }

  int take_han_number() {
    int value = 0;
    for (std::size_t count = 0; count < 3; ++count) {
      const int digit = take_ordinal(U"一二三四五六七八九十");
      if (digit == 0) break;
      value = digit == 10 ? 10 * std::max(value, 1) : value + digit;
    }
    return value;
  }

  // A letter that stands alone, by its place in its alphabet.
  int take_letter() {
    if (rest().size() > 1 && is_letter(kind_of(rest()[1])) && kind_of(rest()[1]) != Kind::wide)
      return 0;
    for (const Chars alphabet :
         {U"abcdefghijklmnopqrstuvwxyz", U"абвгдежзиклмн", U"αβγδεζηθ", U"가나다라마바사아자차",
          U"אבגדהוזחט", U"أبجدهوزحط", U"アイウエオカキクケコ"}) {
      if (const std::size_t at = alphabet.find(lower_case(next())); at != Chars::npos) {
        ++at_;
        return static_cast<int>(at) + 1;
      }
    }
    return 0;
  }

  // One of these words, which are in small letters and each followed by a space.
  bool take_word(Chars words) {
    for (std::size_t from = 0, to = 0; from < words.size(); from = to + 1) {
      to = words.find(U' ', from);
      const Chars word = words.substr(from, to - from);
      if (!std::ranges::equal(rest().substr(0, word.size()), word, {}, lower_case)) continue;
      const Chars after = rest().substr(word.size());
      if (!after.empty() && is_letter(kind_of(after[0])) && kind_of(after[0]) != Kind::wide)
        continue;
      at_ += word.size();
      return true;
    }
    return false;
  }

 private:
  Chars text_;
  std::size_t at_ = 0;
};

constexpr Chars bullets = U"•◦▪▫■□●○◆◇♦‣⁃∙·・➢➣➤➔►▶▸▹▻✓✔❖❑❒→⇒★☆※◎⚫⬧⦁\uFFFD";
constexpr Chars dashes = U"-–—−‐*+";

Marker numbered_marker(Chars line) {
  constexpr std::size_t most_digits = 3;  // A year may end a sentence at the start of a line.
  LabelReader reader(line);
  Marker marker{Marker::Sort::number};
  if (const int circled = reader.take_ordinal(U"①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳")) {
    return {Marker::Sort::number, 1, U'①', circled};
  }
  const bool bracketed = reader.take(U"([（") != 0;
  if (const int number = reader.take_number(most_digits)) {
    marker.value = number - 1;
  } else if (marker.value = reader.take_roman(); marker.value != 0) {
    marker.sort = Marker::Sort::roman;
  } else if (marker.value = reader.take_letter(); marker.value != 0) {
    marker.sort = Marker::Sort::letter;
  } else if (marker.value = reader.take_han_number(); marker.value == 0) {
    return {};
  }
  marker.form = reader.take(bracketed ? U")]）" : U".)、．）");
  marker.length = reader.place();
  const bool spaced =
      reader.take(U" ") != 0 || kind_of(reader.next()) == Kind::wide ||
      (marker.sort == Marker::Sort::number && kind_of(reader.next()) == Kind::upper);
  return marker.form != 0 && spaced ? marker : Marker{};
}

// Such as 第3章 and 제3장.
SectionNumber east_asian_section(Chars line) {
  LabelReader reader(line);
  if (reader.take(U"第제") == 0) return {};
  reader.take(U" ");
  if (reader.take_number(3) == 0 && reader.take_han_number() == 0) return {};
  reader.take(U" ");
  const int depth = reader.take(U"章장部編篇편") != 0 ? 1 : reader.take(U"節节절") != 0 ? 2 : 0;
  if (depth == 0) return {};
  reader.take(U" ");
  return {reader.place(), depth, true};
}

}  // namespace

Marker marker_of(Chars line) {
  if (line.size() < 2) return {};
  const char32_t first = line[0];
  const bool of_symbol_font = first >= 0xE000 && first <= 0xF8FF;
  if (of_symbol_font || is_in_set(first, bullets)) {
    // A run of them is a leader, or text that cannot be read.
    const Chars rest = line.substr(line[1] == U' ' ? 2 : 1);
    if (rest.empty() || rest[0] == first ||
        ((of_symbol_font || first == 0xFFFD) && line[1] != U' ')) {
      return {};
    }
    return {Marker::Sort::bullet, 1, first};
  }
  if (is_in_set(first, dashes))
    return line[1] == U' ' ? Marker{Marker::Sort::dash, 1, first} : Marker{};
  return numbered_marker(line);
}

SectionNumber section_number_of(Chars line) {
  if (const SectionNumber found = east_asian_section(line); found.depth > 0) return found;
  constexpr std::size_t most_digits = 2;
  LabelReader reader(line);
  const bool named = reader.take_word(
      U"chapter part section appendix annex article unit lesson kapitel teil anhang abschnitt "
      U"chapitre partie annexe capítulo capitolo parte anexo hoofdstuk глава раздел часть § "
      U"item artikel artículo articolo artigo статья приложение розділ rozdział kapitola bölüm "
      U"κεφάλαιο chương bab الفصل الباب المادة فصل פרק अध्याय บทที่ ");
  if (named) reader.take(U" ");
  const bool is_digits = reader.take_number(most_digits) != 0;
  if (!is_digits && reader.take_han_number() == 0 &&
      (starts_small(reader.rest()) || (reader.take_roman() == 0 && reader.take_letter() == 0))) {
    return {};
  }
  if (named && is_digits) reader.take(U"ABCD");  // Put in later, as in "Article 12A".
  int depth = 1;
  bool closed = false;
  while (!closed && reader.take(U".．") != 0) {
    closed = reader.take_number(most_digits) == 0;
    if (!closed) ++depth;
  }
  closed = closed || reader.take(named ? U":)、" : U")、") != 0;
  const bool spaced = reader.take(U" ") != 0 || reader.at_end() ||
                      ((closed || depth > 1) && is_letter(kind_of(reader.next())) &&
                       (is_digits || kind_of(reader.next()) == Kind::wide));
  // "A" and "I" are words too.
  if (!spaced || !(is_digits || named || closed || depth > 1)) return {};
  return {reader.place(), depth, named};
}

std::size_t caption_label_of(Chars line) {
  LabelReader reader(line);
  reader.take(U"[<【〈");
  if (reader.take_word(U"supplementary supplemental appendix ")) reader.take(U" ");
  if (!reader.take_word(
          U"figure fig table tab chart graph diagram exhibit illustration image photo picture "
          U"plate "
          U"map scheme listing algorithm abbildung abb tabelle bild tableau graphique figura tabla "
          U"tabela tabella cuadro quadro gráfico figuur tabel figur tabell rysunek rys рисунок рис "
          U"таблица табл σχήμα πίνακας şekil tablo gambar hình bảng 図表 图表 図 图 圖 表 그림 표 "
          U"شكل الشكل جدول الجدول איור טבלה चित्र तालिका सारणी รูปที่ ภาพที่ ตารางที่ ")) {
    return 0;
  }
  reader.take(U".");
  reader.take(U" ");
  if (reader.take(U":") != 0) return reader.place();
  if (reader.take_number(3) == 0 && reader.take_han_number() == 0 && reader.take_roman() == 0 &&
      (starts_small(reader.rest()) || reader.take_letter() == 0)) {
    return 0;
  }
  while (
      reader.take_number(3) != 0 || reader.take(U"-–‐") != 0 ||
      (reader.rest().size() > 1 && digit_value(reader.rest()[1]) >= 0 && reader.take(U".") != 0)) {
  }
  if (starts_small(reader.rest())) reader.take_letter();
  const bool spaced = reader.take(U" ") != 0;
  if (reader.take(U".:：|–—-]>】〉") != 0 || reader.at_end()) return reader.place();
  const bool particle = is_in_set(reader.next(), U"にはのをでとが은는에의");
  return spaced && !particle && !starts_small(reader.rest()) ? reader.place() : 0;
}

bool starts_with_credit(Chars line) {
  LabelReader reader(line);
  if (!reader.take_word(
          U"source sources quelle fuente fonte bron источник 出典 出所 资料来源 来源 자료 출처 ")) {
    return false;
  }
  reader.take(U" ");
  return reader.take(U":：") != 0;
}

bool is_admonition(Chars line) {
  LabelReader reader(line);
  if (!reader.take_word(U"note tip hint warning caution important hinweis achtung remarque "
                        U"attention nota примечание внимание 注意 注 참고 주의 ")) {
    return false;
  }
  reader.take(U" ");
  return reader.take(U":：") != 0 && reader.at_end();
}

bool is_page_number(Chars text) {
  constexpr std::size_t most_digits = 5;
  LabelReader reader(text);
  const auto skip_ornaments = [&] {
    while (reader.take(U" -–—−|[]·•~.:") != 0) {
    }
  };
  skip_ornaments();
  reader.take_word(
      U"page p pg seite página pagina pág strona sida side стр страница 第 صفحة עמוד ");
  skip_ornaments();
  if (reader.take_number(most_digits) == 0 && reader.take_roman() == 0) return false;
  reader.take(U" ");
  if (reader.take(U"/") != 0 || reader.take_word(U"of von sur de di van av из z من מתוך ")) {
    reader.take(U" ");
    if (reader.take_number(most_digits) == 0) return false;
  }
  skip_ornaments();
  reader.take_word(U"页 頁 ページ 쪽 page ");
  return reader.at_end();
}

bool is_page_of_chapter(Chars word) {
  LabelReader reader(word);
  return (reader.take_number(2) != 0 || reader.take(U"ABCDEFGH") != 0) &&
         reader.take(U"-–‐") != 0 && reader.next() != U'0' && reader.take_number(3) != 0 &&
         reader.at_end();
}

bool asks_for_value(Chars text) {
  if (text.empty() || is_page_number(std::u32string(text) + U" 1")) return false;
  LabelReader last_word(text.substr(text.rfind(U' ') + 1));
  return is_in_set(text.back(), U":：#№=$€£¥") || last_word.take_word(U"no nr n° nº number total ");
}

std::vector<std::uint32_t> numbers_in(Chars text) {
  std::vector<std::uint32_t> numbers;
  bool in_number = false;
  for (const char32_t c : text) {
    const int digit = digit_value(c);
    if (digit >= 0 && !in_number) numbers.push_back(0);
    in_number = digit >= 0;
    if (in_number) numbers.back() = 10 * numbers.back() + static_cast<std::uint32_t>(digit);
  }
  return numbers;
}

bool has_dot_leader(Chars line) {
  return std::ranges::any_of(
      std::array<Chars, 6>{U"....", U". . . .", U"……", U"····", U"・・・・", U"____"},
      [&](Chars leader) { return line.find(leader) != Chars::npos; });
}

std::u32string key_of_text(Chars text, bool with_digits) {
  std::u32string key;
  for (const char32_t c : text) {
    const Kind kind = kind_of(c);
    if (is_letter(kind) || (with_digits && kind == Kind::digit)) key += lower_case(c);
  }
  return key;
}

bool ends_sentence(Chars line) {
  const std::size_t last = line.find_last_not_of(U"\"'”’»)]）」』 0123456789⁰¹²³⁴⁵⁶⁷⁸⁹*†");
  if (last == Chars::npos || !is_in_set(line[last], U".!?。．！？؟।۔")) return false;
  const bool in_number = last > 0 && last + 1 < line.size() && digit_value(line[last - 1]) >= 0 &&
                         digit_value(line[last + 1]) >= 0;
  return !in_number && !(last + 1 < line.size() && line[last + 1] == U' ');
}

bool ends_with_colon(Chars line) { return !line.empty() && is_in_set(line.back(), U":："); }

bool starts_small(Chars line) { return !line.empty() && kind_of(line[0]) == Kind::lower; }

}  // namespace spool::worker::layout
