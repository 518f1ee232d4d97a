#include "worker/file/envelope.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/file/file_structure.hpp"

namespace spool::worker {
namespace {

// BER, as RFC 5652 uses it for SignedData.
class EnvelopeReader {
 public:
  explicit EnvelopeReader(FileReader& file) : file_(file) {}

  // Empty if the file is no envelope.
  std::vector<FileReader::Piece> content() {
    constexpr std::string_view signed_data = "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02";
    if (!enter(sequence) || read_part(file_, at_, signed_data.size()) != signed_data) return {};
    // After the type come the version, the digest algorithms and the type of the content.
    if (!skip(0) || !enter(explicit_tag) || !enter(sequence) || !skip(0) || !skip(0) ||
        !enter(sequence) || !skip(0) || !enter(explicit_tag)) {
      return {};
    }
    collect(0);
    return std::move(pieces_);
  }

 private:
  static constexpr std::uint8_t octets = 0x04;
  static constexpr std::uint8_t octets_in_pieces = 0x24;
  static constexpr std::uint8_t sequence = 0x30;
  static constexpr std::uint8_t explicit_tag = 0xA0;
  static constexpr int deepest = 8;

  struct Head {
    std::uint8_t tag = 0;
    std::optional<std::uint64_t> end{};  // Without one, two zero bytes end the value.
  };

  std::uint8_t next_byte() {
    std::uint8_t byte = 0;
    if (at_ < file_.size()) file_.read(at_++, {&byte, 1});
    return byte;
  }

  // A value that would reach past the end of the file is cut there.
  Head next_head() {
    const std::uint8_t tag = next_byte();
    std::uint64_t length = next_byte();
    if (length == 0x80) return {tag};
    if (length > 0x80) {
      std::uint64_t bytes = length - 0x80;
      for (length = 0; bytes > 0; --bytes) length = length << 8U | next_byte();
    }
    return {tag, at_ + std::min(length, file_.size() - at_)};
  }

  bool enter(std::uint8_t tag) { return next_head().tag == tag; }

  // This and collect() return false at the end of the enclosing value.
  bool skip(int depth) {
    const Head head = next_head();
    if (head.tag == 0 || depth > deepest) return false;
    if (head.end) at_ = *head.end;
    while (!head.end && skip(depth + 1)) {
    }
    return true;
  }

  bool collect(int depth) {
    const Head head = next_head();
    if (head.tag == octets && head.end) {
      if (*head.end > at_) pieces_.push_back({at_, *head.end - at_});
      at_ = *head.end;
      return true;
    }
    if (head.tag != octets_in_pieces || depth > deepest) return false;
    while (at_ < head.end.value_or(file_.size()) && collect(depth + 1)) {
    }
    return true;
  }

  FileReader& file_;
  std::uint64_t at_ = 0;
  std::vector<FileReader::Piece> pieces_;
};

}  // namespace

void open_envelopes(FileReader& file) {
  constexpr int most_envelopes = 8;  // Each further signer may add one.
  for (int opened = 0; opened < most_envelopes; ++opened) {
    const std::vector<FileReader::Piece> pieces = EnvelopeReader(file).content();
    if (pieces.empty()) return;
    file.narrow(pieces);
  }
}

}  // namespace spool::worker
