#pragma once

#include <cstring>

#include "capi/fixture.hpp"

namespace spool::test {

class CApiPdf : public CApi {
 protected:
  void SetUp() override {
    CApi::SetUp();
    start(sized<spool_pdf_renderer_options>());
  }
  void start(const spool_pdf_renderer_options& options) {
    ASSERT_OK(spool_pdf_renderer_new(pool, &options, &renderer));
    own(renderer, spool_pdf_renderer_free);
  }

  /// The status of `task`, which it gives up. The result is in `document` or `output`.
  spool_status opened() {
    return finish(spool_pdf_task_document, document, spool_pdf_document_free);
  }
  spool_status drawn() { return finish(spool_pdf_task_output, output, spool_pdf_output_free); }

  spool_status open(const std::string& pdf, const spool_pdf_open_options* options = nullptr) {
    EXPECT_OK(spool_pdf_open_bytes(renderer, pdf.data(), pdf.size(), options, nullptr, &task));
    return opened();
  }
  spool_status render(int page, const spool_pdf_render_options* options = nullptr) {
    EXPECT_OK(spool_pdf_render(renderer, document, page, options, nullptr, &task));
    return drawn();
  }
  /// As 0xAARRGGBB.
  std::uint32_t pixel(int x, int y) const {
    std::uint32_t value = 0;
    const int offset = y * spool_pdf_output_stride(output) + x * 4;
    std::memcpy(&value, spool_pdf_output_data(output, nullptr) + offset, sizeof value);
    return value;
  }
  std::pair<int, int> size() const {
    return {spool_pdf_output_width(output), spool_pdf_output_height(output)};
  }

  spool_pdf_renderer* renderer = nullptr;
  spool_task* task = nullptr;
  spool_pdf_document* document = nullptr;
  spool_pdf_output* output = nullptr;

 private:
  template <class Result>
  spool_status finish(spool_status (*get)(spool_task*, Result**), Result*& result,
                      void (*free)(Result*)) {
    const spool_status status = get(task, &result);
    own(result, free);
    spool_task_unref(task);
    return status;
  }
};

}  // namespace spool::test
