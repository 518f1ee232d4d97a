#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace spool::test {

/// The yardstick: one document, drawn in this process by a PDFium that has seen no other, with
/// none of spool's code. One at a time.
class PlainRender {
 public:
  struct Page {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> bgra{};  ///< With alpha 0xFF.
  };

  PlainRender(const std::filesystem::path& file, const std::string& password);
  PlainRender(const PlainRender&) = delete;
  PlainRender& operator=(const PlainRender&) = delete;
  ~PlainRender();

  int page_count() const;
  Page draw(int index, double dpi, int max_side) const;

 private:
  std::vector<std::intptr_t> form_info_;
  void* document_ = nullptr;
  void* form_ = nullptr;
};

}  // namespace spool::test
