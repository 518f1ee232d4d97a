#include "worker/plain_render.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

extern "C" {
void FPDF_InitLibrary();
void FPDF_DestroyLibrary();
void* FPDF_LoadDocument(const char* path, const char* password);
void FPDF_CloseDocument(void* document);
int FPDF_GetPageCount(void* document);
void* FPDFDOC_InitFormFillEnvironment(void* document, void* info);
void FPDFDOC_ExitFormFillEnvironment(void* form);
void* FPDF_LoadPage(void* document, int index);
void FPDF_ClosePage(void* page);
void FORM_OnAfterLoadPage(void* page, void* form);
void FORM_OnBeforeClosePage(void* page, void* form);
float FPDF_GetPageWidthF(void* page);
float FPDF_GetPageHeightF(void* page);
void* FPDFBitmap_CreateEx(int width, int height, int format, void* pixels, int stride);
int FPDFBitmap_FillRect(void* bitmap, int x, int y, int width, int height, unsigned long colour);
void FPDFBitmap_Destroy(void* bitmap);
void FPDF_RenderPageBitmap(void* bitmap, void* page, int x, int y, int width, int height, int turns,
                           int flags);
void FPDF_FFLDraw(void* form, void* bitmap, void* page, int x, int y, int width, int height,
                  int turns, int flags);
}

namespace spool::test {

PlainRender::PlainRender(const std::filesystem::path& file, const std::string& password)
    : form_info_(64) {
  FPDF_InitLibrary();
  document_ = FPDF_LoadDocument(file.c_str(), password.c_str());
  if (document_ == nullptr) throw std::runtime_error("PDFium cannot open " + file.string());
  const int version = 2;
  std::memcpy(form_info_.data(), &version, sizeof version);
  form_ = FPDFDOC_InitFormFillEnvironment(document_, form_info_.data());
}

PlainRender::~PlainRender() {
  FPDFDOC_ExitFormFillEnvironment(form_);
  FPDF_CloseDocument(document_);
  FPDF_DestroyLibrary();
}

int PlainRender::page_count() const { return FPDF_GetPageCount(document_); }

PlainRender::Page PlainRender::draw(int index, double dpi, int max_side) const {
  constexpr int bgrx = 3;
  constexpr int annotations = 1;
  void* page = FPDF_LoadPage(document_, index);
  FORM_OnAfterLoadPage(page, form_);
  const double across = FPDF_GetPageWidthF(page);
  const double down = FPDF_GetPageHeightF(page);
  dpi = std::min(dpi, max_side * 72.0 / std::max(across, down));
  const int width = static_cast<int>(std::ceil(across * dpi / 72 - 0.001));
  const int height = static_cast<int>(std::ceil(down * dpi / 72 - 0.001));

  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(width) * 4 *
                                   static_cast<std::size_t>(height));
  void* bitmap = FPDFBitmap_CreateEx(width, height, bgrx, pixels.data(), width * 4);
  FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xFFFFFFFF);
  FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, annotations);
  FPDF_FFLDraw(form_, bitmap, page, 0, 0, width, height, 0, annotations);
  FPDFBitmap_Destroy(bitmap);
  FORM_OnBeforeClosePage(page, form_);
  FPDF_ClosePage(page);
  for (std::uint8_t *at = pixels.data(), *end = at + pixels.size(); at != end; at += 4)
    at[3] = 0xFF;
  return {width, height, std::move(pixels)};
}

}  // namespace spool::test
