#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <type_traits>

// The part of PDFium's C interface that the worker uses. The library is loaded at run time,
// so that a user can replace it. No call is thread-safe; the worker has one thread.

namespace spool::worker::pdfium {

struct Action;
struct Annotation;
struct Bitmap;
struct Bookmark;
struct ClipPath;
struct Destination;
struct Document;
struct Font;
struct Form;
struct GlyphPath;
struct Link;
struct Mark;
struct Object;
struct Page;
struct PathSegment;
struct TextPage;

struct LibraryConfig {
  int version = 2;
  const char** font_folders = nullptr;  ///< Ends in a null. PDFium keeps the pointer.
  void* isolate = nullptr;
  unsigned embedder_slot = 0;
};

struct FileAccess {
  unsigned long size = 0;
  int (*read)(void* reader, unsigned long at, unsigned char* out, unsigned long count) = nullptr;
  void* reader = nullptr;
};

struct Pause {
  int version = 1;
  int (*wanted)(Pause* pause) = nullptr;
  const void* user = nullptr;
};

struct FormFillInfo {
  int version = 2;
  void* callbacks[63] = {};  ///< All optional; with room for those of later builds.
};

/// How PDFium finds installed fonts. A font is known by a handle of the finder's choice.
struct FontInfo {
  int version = 1;
  void (*release)(FontInfo* info) = nullptr;
  void (*list_fonts)(FontInfo* info, void* mapper) = nullptr;
  void* (*find_closest)(FontInfo* info, int weight, int italic, int charset, int pitch,
                        const char* family, int* exact) = nullptr;
  void* (*find_by_name)(FontInfo* info, const char* name) = nullptr;
  unsigned long (*read_data)(FontInfo* info, void* font, unsigned table, unsigned char* out,
                             unsigned long room) = nullptr;
  unsigned long (*read_name)(FontInfo* info, void* font, char* out, unsigned long room) = nullptr;
  int (*read_charset)(FontInfo* info, void* font) = nullptr;
  void (*close_font)(FontInfo* info, void* font) = nullptr;
};

struct UnsupportedInfo {
  int version = 1;
  void (*report)(UnsupportedInfo* info, int feature) = nullptr;
};

struct Size {
  float width = 0;
  float height = 0;
};

struct Point {
  float x = 0;
  float y = 0;
};

struct Rect {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
  bool operator==(const Rect&) const = default;
};

/// Takes (x, y) to (a * x + c * y + e, b * x + d * y + f).
struct Matrix {
  float a, b, c, d, e, f;
};

/// First `m`, then `n`.
inline Matrix operator*(const Matrix& m, const Matrix& n) {
  return {m.a * n.a + m.b * n.c, m.a * n.b + m.b * n.d,       m.c * n.a + m.d * n.c,
          m.c * n.b + m.d * n.d, m.e * n.a + m.f * n.c + n.e, m.e * n.b + m.f * n.d + n.f};
}

inline Matrix inverse_of(const Matrix& m) {
  const float scale = 1 / (m.a * m.d - m.b * m.c);
  Matrix inverse{m.d * scale, -m.b * scale, -m.c * scale, m.a * scale, 0, 0};
  inverse.e = -(m.e * inverse.a + m.f * inverse.c);
  inverse.f = -(m.e * inverse.b + m.f * inverse.d);
  return inverse;
}

struct ImageMetadata {
  unsigned width = 0;
  unsigned height = 0;
  float horizontal_dpi = 0;
  float vertical_dpi = 0;
  unsigned bits_per_pixel = 0;
  int colour_space = 0;
  int marked_content_id = 0;
};

inline constexpr unsigned long error_format = 3;
inline constexpr unsigned long error_password = 4;
inline constexpr unsigned long error_security = 5;
inline constexpr int bitmap_gray = 1;
inline constexpr int bitmap_bgr = 2;
inline constexpr int bitmap_bgrx = 3;
inline constexpr int bitmap_bgra = 4;
inline constexpr int draw_annotations = 1;
inline constexpr int draw_images_unsmoothed = 0x2000;
inline constexpr int render_to_be_continued = 1;
inline constexpr int render_done = 2;
inline constexpr int form_type_xfa_full = 2;
inline constexpr int form_type_xfa_foreground = 3;
inline constexpr int feature_portfolio = 2;
inline constexpr unsigned long action_go_to = 1;
inline constexpr unsigned long action_uri = 3;
inline constexpr unsigned long view_xyz = 1;
inline constexpr unsigned long view_fit_h = 3;
inline constexpr unsigned long view_fit_v = 4;
inline constexpr unsigned long view_fit_r = 5;
inline constexpr unsigned long view_fit_bh = 7;
inline constexpr unsigned long view_fit_bv = 8;
inline constexpr int object_text = 1;
inline constexpr int object_path = 2;
inline constexpr int object_image = 3;
inline constexpr int object_shading = 4;
inline constexpr int object_form = 5;
inline constexpr int fill_even_odd = 1;
inline constexpr int segment_line = 0;
inline constexpr int segment_curve = 1;
inline constexpr int segment_move = 2;
inline constexpr int space_gray = 1;
inline constexpr int space_rgb = 2;
inline constexpr int space_calibrated_gray = 4;
inline constexpr int space_calibrated_rgb = 5;
inline constexpr int space_icc = 7;
inline constexpr int space_indexed = 10;
inline constexpr int text_mode_stroke = 1;
inline constexpr int text_mode_invisible = 3;  ///< The modes above it also clip.
inline constexpr int pitch_fixed = 1;
inline constexpr int pitch_roman = 16;
inline constexpr int colour_of_border = 0;
inline constexpr int colour_of_interior = 1;
inline constexpr int appearance_normal = 0;
inline constexpr int annotation_text = 1;
inline constexpr int annotation_link = 2;
inline constexpr int annotation_free_text = 3;
inline constexpr int annotation_line = 4;
inline constexpr int annotation_polygon = 7;
inline constexpr int annotation_polyline = 8;
inline constexpr int annotation_highlight = 9;
inline constexpr int annotation_stamp = 13;
inline constexpr int annotation_ink = 15;
inline constexpr int annotation_popup = 16;
inline constexpr int annotation_sound = 18;
inline constexpr int annotation_widget = 20;
inline constexpr int annotation_redact = 28;
inline constexpr int annotation_flag_hidden = 2;
inline constexpr int annotation_flag_no_view = 32;
inline constexpr int field_check_box = 2;
inline constexpr int field_radio_button = 3;
inline constexpr int field_combo_box = 4;
inline constexpr int field_list_box = 5;
inline constexpr int field_text = 6;
inline constexpr int field_flag_multiline = 1 << 12;
inline constexpr int field_flag_password = 1 << 13;

/// The oldest build that is known to have all the calls below. PDFium has no call that gives its
/// version, so load() goes by the calls, and this is the advice that it gives when one is missing.
inline constexpr int minimum_build = 7999;

// clang-format off
#define SPOOL_PDFIUM_CALLS(CALL) \
  CALL(FPDF_InitLibraryWithConfig, void(const LibraryConfig*)) \
  CALL(FPDF_GetDefaultSystemFontInfo, FontInfo*()) \
  CALL(FPDF_SetSystemFontInfo, void(FontInfo*)) \
  CALL(FPDF_LoadCustomDocument, Document*(FileAccess*, const char* password)) \
  CALL(FPDF_LoadMemDocument, Document*(const void* bytes, int size, const char* password)) \
  CALL(FPDF_GetLastError, unsigned long()) \
  CALL(FPDF_CloseDocument, void(Document*)) \
  CALL(FPDF_GetPageCount, int(Document*)) \
  CALL(FPDF_GetPageSizeByIndexF, int(Document*, int index, Size*)) \
  CALL(FPDF_GetFileVersion, int(Document*, int* version)) \
  CALL(FPDF_GetSecurityHandlerRevision, int(Document*)) \
  CALL(FPDF_GetFormType, int(Document*)) \
  CALL(FPDF_GetMetaText, unsigned long(Document*, const char* key, void* out, unsigned long size)) \
  CALL(FPDF_GetPageLabel, unsigned long(Document*, int index, void* out, unsigned long size)) \
  CALL(FPDF_LoadPage, Page*(Document*, int index)) \
  CALL(FPDF_ClosePage, void(Page*)) \
  CALL(FPDF_GetPageWidthF, float(Page*)) \
  CALL(FPDF_GetPageHeightF, float(Page*)) \
  CALL(FPDF_GetPageBoundingBox, int(Page*, Rect*)) \
  CALL(FPDF_RenderPageBitmap, \
       void(Bitmap*, Page*, int x, int y, int width, int height, int turns, int flags)) \
  CALL(FPDF_RenderPageBitmap_Start, \
       int(Bitmap*, Page*, int x, int y, int width, int height, int turns, int flags, Pause*)) \
  CALL(FPDF_RenderPage_Continue, int(Page*, Pause*)) \
  CALL(FPDF_RenderPage_Close, void(Page*)) \
  CALL(FPDF_RenderPageBitmapWithMatrix, \
       void(Bitmap*, Page*, const Matrix*, const Rect* clip, int flags)) \
  CALL(FPDF_FFLDraw, \
       void(Form*, Bitmap*, Page*, int x, int y, int width, int height, int turns, int flags)) \
  CALL(FPDF_DocumentHasValidCrossReferenceTable, int(Document*)) \
  CALL(FPDF_CreateNewDocument, Document*()) \
  CALL(FPDF_ImportPagesByIndex, \
       int(Document* to, Document* from, const int* pages, unsigned long count, int at)) \
  CALL(FSDK_SetUnSpObjProcessHandler, int(UnsupportedInfo*)) \
  CALL(FPDFBookmark_GetFirstChild, Bookmark*(Document*, Bookmark*)) \
  CALL(FPDFBookmark_GetNextSibling, Bookmark*(Document*, Bookmark*)) \
  CALL(FPDFBookmark_GetTitle, unsigned long(Bookmark*, void* out, unsigned long size)) \
  CALL(FPDFBookmark_GetAction, Action*(Bookmark*)) \
  CALL(FPDFBookmark_GetDest, Destination*(Document*, Bookmark*)) \
  CALL(FPDFLink_Enumerate, int(Page*, int* position, Link**)) \
  CALL(FPDFLink_GetAnnotRect, int(Link*, Rect*)) \
  CALL(FPDFLink_GetAction, Action*(Link*)) \
  CALL(FPDFLink_GetDest, Destination*(Document*, Link*)) \
  CALL(FPDFAction_GetType, unsigned long(Action*)) \
  CALL(FPDFAction_GetURIPath, unsigned long(Document*, Action*, void* out, unsigned long size)) \
  CALL(FPDFDest_GetDestPageIndex, int(Document*, Destination*)) \
  CALL(FPDFDest_GetView, unsigned long(Destination*, unsigned long* count, float* numbers)) \
  CALL(FPDFDest_GetLocationInPage, \
       int(Destination*, int* has_x, int* has_y, int* has_zoom, float* x, float* y, float* zoom)) \
  CALL(FPDFDOC_InitFormFillEnvironment, Form*(Document*, FormFillInfo*)) \
  CALL(FPDFDOC_ExitFormFillEnvironment, void(Form*)) \
  CALL(FORM_OnAfterLoadPage, void(Page*, Form*)) \
  CALL(FORM_OnBeforeClosePage, void(Page*, Form*)) \
  CALL(FPDFPage_GetAnnotCount, int(Page*)) \
  CALL(FPDFPage_GetRotation, int(Page*)) \
  CALL(FPDFPage_SetCropBox, void(Page*, float left, float bottom, float right, float top)) \
  CALL(FPDFPage_CountObjects, int(Page*)) \
  CALL(FPDFPage_GetObject, Object*(Page*, int index)) \
  CALL(FPDFPage_Flatten, int(Page*, int usage)) \
  CALL(FPDFPage_RemoveAnnot, int(Page*, int index)) \
  CALL(FPDFPage_InsertObjectAtIndex, int(Page*, Object*, std::size_t index)) \
  CALL(FPDFPage_RemoveObject, int(Page*, Object*)) \
  CALL(FPDFPage_GetAnnot, Annotation*(Page*, int index)) \
  CALL(FPDFPage_CloseAnnot, void(Annotation*)) \
  CALL(FPDFBitmap_CreateEx, Bitmap*(int width, int height, int format, void* pixels, int stride)) \
  CALL(FPDFBitmap_GetFormat, int(Bitmap*)) \
  CALL(FPDFBitmap_GetWidth, int(Bitmap*)) \
  CALL(FPDFBitmap_GetHeight, int(Bitmap*)) \
  CALL(FPDFBitmap_GetStride, int(Bitmap*)) \
  CALL(FPDFBitmap_GetBuffer, void*(Bitmap*)) \
  CALL(FPDFBitmap_Destroy, void(Bitmap*)) \
  CALL(FPDFFormObj_CountObjects, int(Object*)) \
  CALL(FPDFFormObj_GetObject, Object*(Object*, unsigned long index)) \
  CALL(FPDFPageObj_GetType, int(Object*)) \
  CALL(FPDFPageObj_GetBounds, int(Object*, float* left, float* bottom, float* right, float* top)) \
  CALL(FPDFPageObj_Transform, void(Object*, double, double, double, double, double, double)) \
  CALL(FPDFPageObj_HasTransparency, int(Object*)) \
  CALL(FPDFPageObj_CreateNewRect, Object*(float x, float y, float width, float height)) \
  CALL(FPDFPageObj_Destroy, void(Object*)) \
  CALL(FPDFPageObj_SetIsActive, int(Object*, int active)) \
  CALL(FPDFPageObj_SetMatrix, int(Object*, const Matrix*)) \
  CALL(FPDFPageObj_SetFillColor, int(Object*, unsigned r, unsigned g, unsigned b, unsigned a)) \
  CALL(FPDFPageObj_AddExistingMark, int(Object*, Mark*)) \
  CALL(FPDFPageObj_GetFillColor, int(Object*, unsigned* r, unsigned* g, unsigned* b, unsigned* a)) \
  CALL(FPDFPageObj_GetStrokeColor, \
       int(Object*, unsigned* r, unsigned* g, unsigned* b, unsigned* a)) \
  CALL(FPDFPageObj_GetStrokeWidth, int(Object*, float* width)) \
  CALL(FPDFPageObj_GetClipPath, ClipPath*(Object*)) \
  CALL(FPDFPageObj_GetMatrix, int(Object*, Matrix*)) \
  CALL(FPDFPageObj_CountMarks, int(Object*)) \
  CALL(FPDFPageObj_GetMark, Mark*(Object*, unsigned long index)) \
  CALL(FPDFImageObj_GetBitmap, Bitmap*(Object*)) \
  CALL(FPDFImageObj_GetImageDataRaw, unsigned long(Object*, void* out, unsigned long size)) \
  CALL(FPDFImageObj_GetImageDataDecoded, unsigned long(Object*, void* out, unsigned long size)) \
  CALL(FPDFImageObj_GetImageFilterCount, int(Object*)) \
  CALL(FPDFImageObj_GetImageFilter, \
       unsigned long(Object*, int index, void* out, unsigned long size)) \
  CALL(FPDFImageObj_GetImageMetadata, int(Object*, Page*, ImageMetadata*)) \
  CALL(FPDFImageObj_GetIccProfileDataDecoded, \
       int(Object*, Page*, std::uint8_t* out, std::size_t room, std::size_t* size)) \
  CALL(FPDFImageObj_GetImagePixelSize, int(Object*, unsigned* width, unsigned* height)) \
  CALL(FPDFTextObj_SetTextRenderMode, int(Object*, int mode)) \
  CALL(FPDFPageObj_SetStrokeWidth, int(Object*, float width)) \
  CALL(FPDFTextObj_GetFont, Font*(Object*)) \
  CALL(FPDFTextObj_GetTextRenderMode, int(Object*)) \
  CALL(FPDFTextObj_GetFontSize, int(Object*, float* size)) \
  CALL(FPDFFont_GetFlags, int(Font*)) \
  CALL(FPDFFont_GetIsEmbedded, int(Font*)) \
  CALL(FPDFFont_GetFontData, int(Font*, std::uint8_t* out, std::size_t room, std::size_t* size)) \
  CALL(FPDFFont_GetGlyphPath, GlyphPath*(Font*, std::uint32_t character, float size)) \
  CALL(FPDFFont_GetBaseFontName, std::size_t(Font*, char* out, std::size_t size)) \
  CALL(FPDFFont_GetFamilyName, std::size_t(Font*, char* out, std::size_t size)) \
  CALL(FPDFText_GetBoundedText, \
       int(TextPage*, double left, double top, double right, double bottom, char16_t* out, int room)) \
  CALL(FPDFText_LoadPage, TextPage*(Page*)) \
  CALL(FPDFText_ClosePage, void(TextPage*)) \
  CALL(FPDFText_CountChars, int(TextPage*)) \
  CALL(FPDFText_GetUnicode, unsigned(TextPage*, int index)) \
  CALL(FPDFText_HasUnicodeMapError, int(TextPage*, int index)) \
  CALL(FPDFText_GetTextObject, Object*(TextPage*, int index)) \
  CALL(FPDFText_GetCharBox, \
       int(TextPage*, int index, double* left, double* right, double* bottom, double* top)) \
  CALL(FPDFText_GetCharOrigin, int(TextPage*, int index, double* x, double* y)) \
  CALL(FPDFText_IsHyphen, int(TextPage*, int index)) \
  CALL(FPDFText_GetLooseCharBox, int(TextPage*, int index, Rect*)) \
  CALL(FPDFPageObjMark_GetParamBlobValue, \
       int(Mark*, const char* key, unsigned char* out, unsigned long room, unsigned long* size)) \
  CALL(FPDFPageObjMark_GetParamIntValue, int(Mark*, const char* key, int* out)) \
  CALL(FPDFPageObjMark_GetParamValueType, int(Mark*, const char* key)) \
  CALL(FPDFPageObjMark_GetName, \
       int(Mark*, char16_t* out, unsigned long room, unsigned long* size)) \
  CALL(FPDFClipPath_CountPaths, int(ClipPath*)) \
  CALL(FPDFClipPath_CountPathSegments, int(ClipPath*, int path)) \
  CALL(FPDFClipPath_GetPathSegment, const PathSegment*(ClipPath*, int path, int index)) \
  CALL(FPDFPathSegment_GetPoint, int(const PathSegment*, float* x, float* y)) \
  CALL(FPDFPathSegment_GetType, int(const PathSegment*)) \
  CALL(FPDFPath_CountSegments, int(Object*)) \
  CALL(FPDFPath_GetPathSegment, const PathSegment*(Object*, int index)) \
  CALL(FPDFPathSegment_GetClose, int(const PathSegment*)) \
  CALL(FPDFPath_MoveTo, int(Object*, float x, float y)) \
  CALL(FPDFPath_LineTo, int(Object*, float x, float y)) \
  CALL(FPDFPath_BezierTo, int(Object*, float, float, float, float, float x, float y)) \
  CALL(FPDFPath_Close, int(Object*)) \
  CALL(FPDFText_LoadStandardFont, Font*(Document*, const char* name)) \
  CALL(FPDFFont_Close, void(Font*)) \
  CALL(FPDFFont_GetGlyphWidth, int(Font*, std::uint32_t character, float size, float* width)) \
  CALL(FPDFGlyphPath_CountGlyphSegments, int(GlyphPath*)) \
  CALL(FPDFGlyphPath_GetGlyphPathSegment, const PathSegment*(GlyphPath*, int index)) \
  CALL(FPDFAnnot_SetRect, int(Annotation*, const Rect*)) \
  CALL(FPDFPath_GetDrawMode, int(Object*, int* fill, int* stroke)) \
  CALL(FPDFPath_SetDrawMode, int(Object*, int fill, int stroke)) \
  CALL(FPDFAnnot_GetSubtype, int(Annotation*)) \
  CALL(FPDFAnnot_GetFlags, int(Annotation*)) \
  CALL(FPDFAnnot_SetFlags, int(Annotation*, int flags)) \
  CALL(FPDFAnnot_GetStringValue, \
       unsigned long(Annotation*, const char* key, char16_t* out, unsigned long size)) \
  CALL(FPDFAnnot_GetOptionCount, int(Form*, Annotation*)) \
  CALL(FPDFAnnot_IsOptionSelected, int(Form*, Annotation*, int index)) \
  CALL(FPDFAnnot_GetOptionLabel, \
       unsigned long(Form*, Annotation*, int index, char16_t* out, unsigned long size)) \
  CALL(FPDFAnnot_GetRect, int(Annotation*, Rect*)) \
  CALL(FPDFAnnot_HasKey, int(Annotation*, const char* key)) \
  CALL(FPDFAnnot_SetStringValue, int(Annotation*, const char* key, const char16_t* value)) \
  CALL(FPDFAnnot_GetAP, unsigned long(Annotation*, int mode, char16_t* out, unsigned long size)) \
  CALL(FPDFAnnot_GetLine, int(Annotation*, Point* start, Point* end)) \
  CALL(FPDFAnnot_SetAP, int(Annotation*, int mode, const char16_t* content)) \
  CALL(FPDFAnnot_GetFormFieldType, int(Form*, Annotation*)) \
  CALL(FPDFAnnot_GetFormFieldFlags, int(Form*, Annotation*)) \
  CALL(FPDFAnnot_GetFormFieldValue, \
       unsigned long(Form*, Annotation*, char16_t* out, unsigned long size))
// clang-format on

#define SPOOL_DECLARE_CALL(name, type) inline std::add_pointer_t<type> name = nullptr;
SPOOL_PDFIUM_CALLS(SPOOL_DECLARE_CALL)
#undef SPOOL_DECLARE_CALL

/// Fills in the calls above. Throws std::runtime_error, which names the file and the cause.
void load(const std::filesystem::path& library);

struct Release {
  void operator()(Annotation* annotation) const noexcept { FPDFPage_CloseAnnot(annotation); }
  void operator()(Bitmap* bitmap) const noexcept { FPDFBitmap_Destroy(bitmap); }
  void operator()(Document* document) const noexcept { FPDF_CloseDocument(document); }
  void operator()(Font* font) const noexcept { FPDFFont_Close(font); }
  void operator()(Form* form) const noexcept { FPDFDOC_ExitFormFillEnvironment(form); }
  void operator()(Page* page) const noexcept { FPDF_ClosePage(page); }
  void operator()(TextPage* text) const noexcept { FPDFText_ClosePage(text); }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

}  // namespace spool::worker::pdfium
