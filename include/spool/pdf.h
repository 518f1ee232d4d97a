// PDFs in the C interface. <spool/spool.h> includes this, and gives the conventions. A library
// built with -DSPOOL_PDF=OFF has no spool_pdf_ calls.

#ifndef SPOOL_PDF_H
#define SPOOL_PDF_H

#include <spool/spool.h>

// NOLINTBEGIN(modernize-*): this is C
#ifdef __cplusplus
#define SPOOL_IS_INT : int
extern "C" {
#else
#define SPOOL_IS_INT
#endif

typedef struct spool_pdf_batch spool_pdf_batch;
typedef struct spool_pdf_bytes spool_pdf_bytes;
typedef struct spool_pdf_document spool_pdf_document;
typedef struct spool_pdf_files spool_pdf_files;
typedef struct spool_pdf_options spool_pdf_options;
typedef struct spool_pdf_output spool_pdf_output;
typedef struct spool_pdf_renderer spool_pdf_renderer;
typedef struct spool_pdf_report spool_pdf_report;

// Options by name ---------------------------------------------------------------------------------
//
// Each is for a renderer, a page or a batch, as the reference of options says. A call that cannot
// honour one gives SPOOL_INVALID_ARGUMENT. A page or a batch takes a renderer's options if its
// renderer was made with just those. So one handle can serve all three, if a page's options are set
// after the renderer is made. Calls copy what they need, and NULL is all defaults.

spool_status spool_pdf_options_new(spool_pdf_options** options);
void spool_pdf_options_free(spool_pdf_options* options);
/// As on the command line: ("max_side", "1000"), ("parts", "words,links"), ("gray", "true"). A
/// refusal changes nothing. No other thread may use the handle meanwhile.
spool_status spool_pdf_options_set(spool_pdf_options* options, const char* name, const char* value);

// Renderers, documents and pages ------------------------------------------------------------------

/// For the renderer's `timeout`, `max_memory` and `max_pixels`.
#define SPOOL_NO_LIMIT INT64_MAX

typedef enum spool_pdf_sandbox SPOOL_IS_INT {
  SPOOL_PDF_SANDBOX_AUTO = 0,
  SPOOL_PDF_SANDBOX_REQUIRE = 1,
  SPOOL_PDF_SANDBOX_OFF = 2,
} spool_pdf_sandbox;

typedef struct spool_pdf_renderer_options {
  size_t size;
  int workers;  ///< The most worker processes. By default one for each usable CPU.
  spool_pdf_sandbox sandbox;
  spool_duration timeout;       ///< For one page or one open. By default 120 s.
  int64_t max_memory;           ///< Bytes for one worker. By default 4 GiB; less in a container.
  int64_t max_pixels;           ///< In one image. By default 400 million.
  spool_duration cancel_grace;  ///< Until a worker that will not stop is killed. By default 250 ms.
  const char* worker_path;      ///< By default $SPOOL_WORKER, or the one installed with spool.
  const char* const* font_dirs;  ///< Searched besides the system's folders.
  size_t font_dir_count;
  spool_message_fn on_notice;  ///< Told what part of the sandbox is refused. It must not block.
  void* notice_user;
  spool_destroy_fn notice_destroy;
  int nice;        ///< From 0 to 19: how much nicer than this process the workers are.
  uint32_t flags;  ///< There are none yet.
} spool_pdf_renderer_options;

/// The flag of spool_pdf_open_options: also read the outline.
#define SPOOL_PDF_OPEN_OUTLINE UINT64_C(1)

typedef struct spool_pdf_open_options {
  size_t size;
  const char* const* passwords;  ///< In UTF-8, tried in turn.
  size_t password_count;
  const char* name;  ///< What messages call the document. By default its path.
  uint64_t flags;
} spool_pdf_open_options;

/// The flags of spool_pdf_render_options.
#define SPOOL_PDF_GRAY UINT64_C(1)
#define SPOOL_PDF_MONO UINT64_C(2)
#define SPOOL_PDF_TRANSPARENT UINT64_C(4)
#define SPOOL_PDF_MEDIA_BOX UINT64_C(8)
#define SPOOL_PDF_NO_ANNOTATIONS UINT64_C(16)

typedef struct spool_pdf_render_options {
  size_t size;
  double dpi;  ///< By default 150. Unused if `width` or `height` is set.
  int width;   ///< One or both sides of a box to fit the page in.
  int height;
  int max_side;  ///< Shrinks the page until no side is longer.
  int rotate;    ///< Degrees clockwise, a multiple of 90.
  uint64_t flags;
  int region_x;  ///< The part to draw, in output pixels. By default the whole page.
  int region_y;
  int region_width;
  int region_height;
  double crop_x;  ///< In place of the region: the same in points. Either also bounds the text.
  double crop_y;
  double crop_width;
  double crop_height;
} spool_pdf_render_options;

typedef enum spool_pdf_format SPOOL_IS_INT {
  SPOOL_PDF_FORMAT_PNG = 0,
  SPOOL_PDF_FORMAT_JPEG = 1,
  SPOOL_PDF_FORMAT_WEBP = 2,
  SPOOL_PDF_FORMAT_TIFF = 3,
  SPOOL_PDF_FORMAT_PPM = 4,
} spool_pdf_format;

/// The flags of spool_pdf_encode_options: a smaller file for more time, and the page's text too.
#define SPOOL_PDF_ENCODE_SMALL UINT64_C(1)
#define SPOOL_PDF_ENCODE_WITH_TEXT UINT64_C(2)
/// The text, and each word with its box.
#define SPOOL_PDF_ENCODE_WITH_WORDS UINT64_C(4)
/// Text comes as the file draws it, and not in reading order.
#define SPOOL_PDF_ENCODE_CONTENT_ORDER UINT64_C(8)
/// The text, and an image only if the page needs OCR. Otherwise the image has no bytes.
#define SPOOL_PDF_ENCODE_ONLY_NEEDS_OCR UINT64_C(16)
/// Three channels, also in the PNG of a page with no colour.
#define SPOOL_PDF_ENCODE_RGB UINT64_C(32)

typedef struct spool_pdf_encode_options {
  size_t size;
  spool_pdf_format format;
  int quality;  ///< From 1 to 100, for JPEG and WebP. By default 90.
  uint64_t flags;
} spool_pdf_encode_options;

/// The flags of spool_pdf_text_options, which mean the same as those above.
#define SPOOL_PDF_TEXT_WITH_WORDS UINT64_C(4)
#define SPOOL_PDF_TEXT_CONTENT_ORDER UINT64_C(8)

typedef struct spool_pdf_text_options {
  size_t size;
  uint64_t flags;
  double crop_x;  ///< The part to read, in points. By default the whole page.
  double crop_y;
  double crop_width;
  double crop_height;
} spool_pdf_text_options;

/// Edges, from the top left of the page as it is shown. This struct never grows.
typedef struct spool_pdf_box {
  double x0;
  double y0;
  double x1;
  double y1;
} spool_pdf_box;

// spool fills in the next five. Set their `size` first. Strings are UTF-8, are never NULL, and live
// as long as the handle that they came from.

typedef struct spool_pdf_word {
  size_t size;
  const char* text;
  spool_pdf_box box;  ///< In the pixels of the image, or in points if there is only text.
  int line;           ///< Both count from 0 through the page.
  int block;
} spool_pdf_word;

typedef struct spool_pdf_facts {
  size_t size;
  double image_coverage;  ///< The share of the page that images cover, from 0 to 1.
  double image_dpi;       ///< Of the largest image, or 0 if there is none.
  int invisible_chars;    ///< Drawn without ink, as those of an earlier OCR run are.
  int unmapped_chars;     ///< Glyphs of which the file does not say what letters they are.
  int needs_ocr;          ///< The page shows writing that its text does not hold.
  uint32_t flags;         ///< There are none yet.
  int hidden_chars;       ///< Seen by no reader, and in the text only with "hidden_text".
  int reserved;           ///< 0.
} spool_pdf_facts;

typedef struct spool_pdf_info {
  size_t size;
  const char* label;  ///< What the document calls the page, such as "iv", or "".
  size_t link_count;
  int links_truncated;  ///< The page has over 10,000 links or 16 MiB of URIs.
  int rotation;         ///< The page's own, in degrees clockwise.
} spool_pdf_info;

typedef struct spool_pdf_link {
  size_t size;
  const char* uri;    ///< "" if it leads to a page.
  spool_pdf_box box;  ///< In the pixels of the image, or in points if there is none.
  int page;           ///< -1 if it leads to a URI.
  uint32_t flags;     ///< There are none yet.
} spool_pdf_link;

typedef struct spool_pdf_outline_entry {
  size_t size;
  const char* title;
  int page;     ///< -1 if it leads to no page of this document.
  int depth;    ///< From 0. An entry is followed by its children, which are one deeper.
  double left;  ///< Where on that page, in points from its top left. Each is -1 if it is not set.
  double top;
  double zoom;       ///< 1 is actual size, and 0 is not set.
  const char* kind;  ///< "page", "uri", "file", "named", or "" if it leads nowhere.
  const char* uri;
  const char* target;  ///< The other file, or the name of the action.
} spool_pdf_outline_entry;

/// Why a page that rendered may not show what its author meant.
#define SPOOL_PDF_WARNING_MISSING_FONT UINT64_C(1)
#define SPOOL_PDF_WARNING_XFA UINT64_C(2)
#define SPOOL_PDF_WARNING_PORTFOLIO UINT64_C(4)
#define SPOOL_PDF_WARNING_UNMAPPED_LETTERS UINT64_C(8)
#define SPOOL_PDF_WARNING_BROKEN_IMAGE UINT64_C(16)
#define SPOOL_PDF_WARNING_MISSING_ANNOTATION UINT64_C(32)
#define SPOOL_PDF_WARNING_TRUNCATED_FILE UINT64_C(64)
#define SPOOL_PDF_WARNING_DAMAGED_CONTENT UINT64_C(128)

/// Its tasks belong to `executor`, but run in worker processes.
spool_status spool_pdf_renderer_new(spool_executor* executor,
                                    const spool_pdf_renderer_options* options,
                                    spool_pdf_renderer** renderer);
spool_status spool_pdf_renderer_new_with_options(spool_executor* executor,
                                                 const spool_pdf_options* options,
                                                 spool_pdf_renderer** renderer);
/// Cancels what is pending, once its batches are freed too. Documents and outputs stay valid.
void spool_pdf_renderer_free(spool_pdf_renderer* renderer);

/// These make a task for spool_pdf_task_document. Bytes are copied, and a descriptor duplicated.
spool_status spool_pdf_open(spool_pdf_renderer* renderer, const char* path,
                            const spool_pdf_open_options* options,
                            const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_open_bytes(spool_pdf_renderer* renderer, const void* bytes, size_t count,
                                  const spool_pdf_open_options* options,
                                  const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_open_fd(spool_pdf_renderer* renderer, int fd,
                               const spool_pdf_open_options* options,
                               const spool_task_options* task_options, spool_task** task);

/// Makes a task for spool_pdf_task_output: any mix of a picture, text and parts of a page, which
/// counts from 0 and is loaded once. The picture is pixels, or with "format" an image file.
spool_status spool_pdf_page(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                            const spool_pdf_options* options,
                            const spool_task_options* task_options, spool_task** task);

/// The same, and while a slow page is being drawn `on_partial` gets its pixels so far, a few times
/// a second. It runs as the reply does, which it needs, with the same user data, but never once the
/// task has ended. It must free `picture`. See Renderer::page_progressively for what is refused.
spool_status spool_pdf_page_progressively(
    spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
    const spool_pdf_options* options,
    void (*on_partial)(void* reply_user, spool_pdf_output* picture),
    const spool_task_options* task_options, spool_task** task);

/// These are short for it: pixels, an image file, or text.
spool_status spool_pdf_render(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                              const spool_pdf_render_options* options,
                              const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_encode(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                              const spool_pdf_render_options* options,
                              const spool_pdf_encode_options* encoding,
                              const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_text(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                            const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_text_with_options(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                         int page, const spool_pdf_text_options* options,
                                         const spool_task_options* task_options, spool_task** task);
/// Its output has only the page's label, rotation and links: see spool_pdf_output_info.
spool_status spool_pdf_page_info(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                 int page, const spool_task_options* task_options,
                                 spool_task** task);

/// As spool_task_get, but they give a new handle, which may outlive the task.
spool_status spool_pdf_task_document(spool_task* task, spool_pdf_document** document);
spool_status spool_pdf_task_output(spool_task* task, spool_pdf_output** output);

/// Pages that are under way keep the document open.
void spool_pdf_document_free(spool_pdf_document* document);
int spool_pdf_document_page_count(const spool_pdf_document* document);
/// In points (1/72 inch).
spool_status spool_pdf_document_page_size(const spool_pdf_document* document, int page,
                                          double* width, double* height);
/// `key` is "Title", "Author" and so on. UTF-8 that lives as long as the handle; NULL if not set.
const char* spool_pdf_document_metadata(const spool_pdf_document* document, const char* key);
/// 0 without SPOOL_PDF_OPEN_OUTLINE. `truncated`, which may be NULL, says whether entries are left
/// out, as they are past 100,000 entries, 64 levels or 16 MiB of titles.
size_t spool_pdf_document_outline_count(const spool_pdf_document* document, int* truncated);
spool_status spool_pdf_document_outline_entry(const spool_pdf_document* document, size_t index,
                                              spool_pdf_outline_entry* entry);

/// What an output's calls return lives as long as the handle. It is 0 or NULL where it has none.
void spool_pdf_output_free(spool_pdf_output* output);
int spool_pdf_output_width(const spool_pdf_output* output);
int spool_pdf_output_height(const spool_pdf_output* output);
double spool_pdf_output_dpi(const spool_pdf_output* output);
/// Bytes from one row of pixels to the next.
int spool_pdf_output_stride(const spool_pdf_output* output);
/// The image file, or the pixels: top row first, as blue, green, red and 0xFF (or straight alpha,
/// if it is transparent). `count`, which may be NULL, is the number of bytes. The first call makes
/// the pixels, and gives NULL if there is no memory for them.
const uint8_t* spool_pdf_output_data(const spool_pdf_output* output, size_t* count);
/// Whether the page was drawn with "transparent".
int spool_pdf_output_has_alpha(const spool_pdf_output* output);

/// The bytes of a pixel, in their order in memory. Alpha is straight, or 0xFF on an opaque page.
typedef enum spool_pdf_pixel_format SPOOL_IS_INT {
  SPOOL_PDF_PIXELS_BGRA = 0,
  SPOOL_PDF_PIXELS_RGBA = 1,
  SPOOL_PDF_PIXELS_RGB = 2,
  SPOOL_PDF_PIXELS_GRAY = 3,
} spool_pdf_pixel_format;

/// Puts the pixels straight into a bitmap of yours that has at least the output's width and height.
/// `stride` is the bytes from one row to the next below it, and so negative for a bottom-up DIB.
/// SPOOL_INVALID_ARGUMENT if there are no pixels, if a row is longer than the stride, or if the
/// page has alpha and the format has none.
spool_status spool_pdf_output_copy_pixels(const spool_pdf_output* output, uint8_t* top_row,
                                          int stride, spool_pdf_pixel_format format);
/// UTF-8 with LF line ends and a final NUL. Never NULL.
const char* spool_pdf_output_text(const spool_pdf_output* output);
/// SPOOL_PDF_WARNING_ bits.
uint64_t spool_pdf_output_warnings(const spool_pdf_output* output);
/// 0 unless words were asked for. They are in the order of the text.
size_t spool_pdf_output_word_count(const spool_pdf_output* output);
/// 0 unless links were asked for. It counts those with a page or a URI; the JSON has all.
size_t spool_pdf_output_link_count(const spool_pdf_output* output);
/// What the document calls the page, such as "iv", or "".
const char* spool_pdf_output_label(const spool_pdf_output* output);
/// The page's own, in degrees clockwise.
int spool_pdf_output_rotation(const spool_pdf_output* output);
/// Of the whole page, in points.
spool_status spool_pdf_output_page_size(const spool_pdf_output* output, double* width,
                                        double* height);
/// One field or part as JSON, such as "words" or "needs_ocr", or for NULL an object with them all.
/// Pages count from 1 there. SPOOL_INVALID_ARGUMENT if it has no such field.
spool_status spool_pdf_output_json(const spool_pdf_output* output, const char* field,
                                   const char** json);

/// These give SPOOL_INVALID_ARGUMENT if the output has no such thing. All text comes with facts,
/// and links come with info.
spool_status spool_pdf_output_word(const spool_pdf_output* output, size_t index,
                                   spool_pdf_word* word);
spool_status spool_pdf_output_facts(const spool_pdf_output* output, spool_pdf_facts* facts);
spool_status spool_pdf_output_info(const spool_pdf_output* output, spool_pdf_info* info);
spool_status spool_pdf_output_link(const spool_pdf_output* output, size_t index,
                                   spool_pdf_link* link);

// Selection ---------------------------------------------------------------------------------------
//
// The output needs the part "characters". Positions are in the unit of its boxes, and places count
// the Unicode characters of its text.

/// The place of the nearest character, or -1 if none is within `reach`.
spool_status spool_pdf_output_character_at(const spool_pdf_output* output, double x, double y,
                                           double reach, int* start);
/// Where a caret would go: before or after the nearest character.
spool_status spool_pdf_output_place_at(const spool_pdf_output* output, double x, double y,
                                       int* place);
/// `count` bytes of the output's text, with no NUL after them. The two places may come in either
/// order, and may lie beyond the text.
spool_status spool_pdf_output_text_between(const spool_pdf_output* output, int start, int end,
                                           const char** text, size_t* count);
/// Likewise, a box for each line. It writes up to `capacity`, and `count` is how many there are.
spool_status spool_pdf_output_boxes_between(const spool_pdf_output* output, int start, int end,
                                            spool_pdf_box* boxes, size_t capacity, size_t* count);

/// These convert a box in place, between points on a page of this size and the pixels of the
/// picture that the options would make of it. A point is a box of no size.
spool_status spool_pdf_to_pixels(const spool_pdf_options* options, double page_width,
                                 double page_height, spool_pdf_box* box);
spool_status spool_pdf_to_points(const spool_pdf_options* options, double page_width,
                                 double page_height, spool_pdf_box* box);
// Any value of a page, by its path ----------------------------------------------------------------

typedef enum spool_pdf_item_kind SPOOL_IS_INT {
  SPOOL_PDF_ITEM_UNSET = 0,
  SPOOL_PDF_ITEM_TEXT = 1,
  SPOOL_PDF_ITEM_NUMBER = 2,
  SPOOL_PDF_ITEM_BOOLEAN = 3,  ///< Its number is 0 or 1.
  SPOOL_PDF_ITEM_BOX = 4,
  SPOOL_PDF_ITEM_LIST = 5,  ///< Its number is how many items it has.
  SPOOL_PDF_ITEM_RECORD = 6,
} spool_pdf_item_kind;

/// spool fills it in. Set its `size` first.
typedef struct spool_pdf_item {
  size_t size;
  const char* text;  ///< Never NULL. It lives as long as the output.
  double number;     ///< For a name such as a block's kind, also its place among those names.
  spool_pdf_box box;
  spool_pdf_item_kind kind;
  int reserved;  ///< 0.
} spool_pdf_item;

/// Reads a part without JSON, though by its names: "fields", "fields/0/name", "matches/2/boxes/0".
/// Items and pages count from 0. SPOOL_INVALID_ARGUMENT if the path leads nowhere.
spool_status spool_pdf_output_item(const spool_pdf_output* output, const char* path,
                                   spool_pdf_item* item);

// Printing ----------------------------------------------------------------------------------------

/// Only on Windows: prints a page on an HDC in MM_TEXT mode, between your StartPage and EndPage,
/// and waits for that. It is drawn with "print", centred at actual size or shrunk to fit, and sent
/// in bands without the white ones. `options` may set its look, such as "gray", "mono" and
/// "rotate". `warnings` gets SPOOL_PDF_WARNING_ bits. The last three may be NULL.
spool_status spool_pdf_print_page(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                  int page, void* device, const spool_pdf_options* options,
                                  spool_token* token, uint64_t* warnings);

// Views: all of a viewer but its window -----------------------------------------------------------
//
// These are the calls of <spool/pdf/view.hpp>, which says what each does. A view belongs to the
// thread that made it, which must run replies. On another thread a call gives SPOOL_MISUSE.

typedef struct spool_pdf_view spool_pdf_view;

typedef enum spool_pdf_view_event SPOOL_IS_INT {
  SPOOL_PDF_VIEW_CHANGED = 0,
  SPOOL_PDF_VIEW_LINK = 1,         ///< The text is an http, https or mailto address.
  SPOOL_PDF_VIEW_COPIED = 2,       ///< The text is the selection's.
  SPOOL_PDF_VIEW_COPY_FAILED = 3,  ///< Which pages were left out, and why. It follows COPIED.
} spool_pdf_view_event;

typedef enum spool_pdf_fit SPOOL_IS_INT {
  SPOOL_PDF_FIT_NONE = 0,
  SPOOL_PDF_FIT_WIDTH = 1,
  SPOOL_PDF_FIT_PAGE = 2,
} spool_pdf_fit;

typedef enum spool_pdf_mouse SPOOL_IS_INT {
  SPOOL_PDF_MOUSE_PRESS = 0,
  SPOOL_PDF_MOUSE_DOUBLE_CLICK = 1,
  SPOOL_PDF_MOUSE_DRAG = 2,
  SPOOL_PDF_MOUSE_RELEASE = 3,
} spool_pdf_mouse;

typedef enum spool_pdf_hit SPOOL_IS_INT {
  SPOOL_PDF_HIT_NOTHING = 0,
  SPOOL_PDF_HIT_TEXT = 1,
  SPOOL_PDF_HIT_LINK = 2,
} spool_pdf_hit;

// spool fills in the next two. Set their `size` first.

typedef struct spool_pdf_view_state {
  size_t size;
  int64_t revision;  ///< Changes whenever the view is to be painted again.
  int64_t width;     ///< Of the column of pages, in pixels.
  int64_t height;
  int64_t x;  ///< Of the view, in that column.
  int64_t y;
  int64_t matches;
  int64_t match;  ///< -1 if none is current.
  double zoom;
  spool_pdf_fit fit;
  int page;
  int first_shown;  ///< With no page, the last is below the first.
  int last_shown;
  int complete;
  int has_selection;
  int searching;
  int unsearched;
} spool_pdf_view_state;

typedef struct spool_pdf_shown_page {
  size_t size;
  const char* error;  ///< Why it has no picture, or "". It lives until the next call for a page.
  spool_pdf_box box;
} spool_pdf_shown_page;

/// It runs as a reply does, never inside a call of the view, and may free the view.
typedef void (*spool_pdf_view_fn)(void* user, spool_pdf_view_event event, const char* text);

spool_status spool_pdf_view_new(spool_pdf_renderer* renderer, spool_pdf_view_fn on_event,
                                void* user, spool_destroy_fn destroy, spool_pdf_view** view);
/// On its own thread. It does not wait, and no event comes after it.
void spool_pdf_view_free(spool_pdf_view* view);
/// NULL shows nothing.
spool_status spool_pdf_view_set_document(spool_pdf_view* view, spool_pdf_document* document);
spool_status spool_pdf_view_resize(spool_pdf_view* view, int width, int height, double dpi);
spool_status spool_pdf_view_set_zoom(spool_pdf_view* view, double zoom, double x, double y);
spool_status spool_pdf_view_set_fit(spool_pdf_view* view, spool_pdf_fit fit);
spool_status spool_pdf_view_scroll_to(spool_pdf_view* view, int64_t x, int64_t y);
/// `left` and `top` are in points, or -1.
spool_status spool_pdf_view_go_to(spool_pdf_view* view, int page, double left, double top);
spool_status spool_pdf_view_mouse(spool_pdf_view* view, spool_pdf_mouse action, double x, double y);
spool_status spool_pdf_view_hit(spool_pdf_view* view, double x, double y, spool_pdf_hit* hit);
spool_status spool_pdf_view_open_address(spool_pdf_view* view, const char* uri);
spool_status spool_pdf_view_select_all(spool_pdf_view* view);
spool_status spool_pdf_view_select_match(spool_pdf_view* view);
spool_status spool_pdf_view_copy(spool_pdf_view* view);
spool_status spool_pdf_view_find(spool_pdf_view* view, const char* phrase);
spool_status spool_pdf_view_find_next(spool_pdf_view* view, int backwards);
spool_status spool_pdf_view_get_state(spool_pdf_view* view, spool_pdf_view_state* state);
/// Any page of the document, though only those in view have an error.
spool_status spool_pdf_view_page(spool_pdf_view* view, int page, spool_pdf_shown_page* shown);
spool_status spool_pdf_view_paint(spool_pdf_view* view, uint8_t* top_row, int stride,
                                  uint32_t background);

// Files from a document ---------------------------------------------------------------------------

/// These make a task for spool_pdf_task_files: the document's attachments, or a page's images. To
/// write them all to a folder, give a batch the option "extract".
spool_status spool_pdf_list_attachments(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                        const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_list_images(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                   int page, const spool_task_options* task_options,
                                   spool_task** task);
spool_status spool_pdf_task_files(spool_task* task, spool_pdf_files** files);
void spool_pdf_files_free(spool_pdf_files* files);
size_t spool_pdf_files_count(const spool_pdf_files* files);
/// An attachment's name in UTF-8, which is not safe as a path. Otherwise "".
const char* spool_pdf_files_name(const spool_pdf_files* files, size_t index);
/// An attachment's size. -1 if it is damaged or too large, and for anything else.
int64_t spool_pdf_files_size(const spool_pdf_files* files, size_t index);
/// An array with all that is known of each, such as an image's "format". Pages count from 1 there.
spool_status spool_pdf_files_json(const spool_pdf_files* files, const char** json);
/// Makes a task for spool_pdf_task_bytes. The list must be of this document.
spool_status spool_pdf_read_file(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                 const spool_pdf_files* files, size_t index,
                                 const spool_task_options* task_options, spool_task** task);

typedef enum spool_pdf_value_kind SPOOL_IS_INT {
  SPOOL_PDF_VALUE_TEXT = 0,    ///< Also for a radio group, or one option of a choice.
  SPOOL_PDF_VALUE_TICKED = 1,  ///< For a check box.
  SPOOL_PDF_VALUE_CHOICES = 2  ///< For a choice of several.
} spool_pdf_value_kind;

/// A form field's full name and its new value, in UTF-8. Only the members of its kind are read.
typedef struct spool_pdf_field_value {
  const char* name;
  spool_pdf_value_kind kind;
  int ticked;
  const char* text;  ///< NULL or "" clears a field of any kind.
  const char* const* choices;
  size_t choice_count;
} spool_pdf_field_value;

/// The flag of spool_pdf_fill: make the values part of the pages, and remove the form.
#define SPOOL_PDF_FILL_FLATTEN UINT64_C(1)

/// Makes a new PDF whose form has these values, which are copied; spool_pdf_task_bytes gives it.
/// The task fails with SPOOL_PDF_INVALID_VALUE if the form refuses a name or a value.
spool_status spool_pdf_fill(spool_pdf_renderer* renderer, spool_pdf_document* document,
                            const spool_pdf_field_value* values, size_t count, uint64_t flags,
                            const spool_task_options* task_options, spool_task** task);

/// As spool_task_get, for a task that gives a file. The new handle may outlive the task.
spool_status spool_pdf_task_bytes(spool_task* task, spool_pdf_bytes** bytes);
/// They live as long as the handle. `count` may be NULL. It gives NULL if there are none.
const uint8_t* spool_pdf_bytes_data(const spool_pdf_bytes* bytes, size_t* count);
void spool_pdf_bytes_free(spool_pdf_bytes* bytes);

// Batches: the same request of each page of many inputs -------------------------------------------

typedef enum spool_pdf_page_status SPOOL_IS_INT {
  SPOOL_PDF_PAGE_OK = 0,
  SPOOL_PDF_PAGE_SKIPPED = 1,  ///< With "resume": the folder holds it already.
  SPOOL_PDF_PAGE_FAILED = 2,
  SPOOL_PDF_PAGE_CANCELLED = 3,
} spool_pdf_page_status;

/// spool fills it in. Set its `size` first.
typedef struct spool_pdf_summary {
  size_t size;
  int ok;  ///< These four count the reports that have been given.
  int skipped;
  int failed;
  int cancelled;
  int ended;                ///< There are no more reports. The next two are set from then on.
  int interrupted;          ///< It was cancelled, or its executor shut down.
  spool_status stopped_by;  ///< A reported failure after which it gave up: a full disk, say.
  uint32_t flags;           ///< There are none yet.
} spool_pdf_summary;

/// It takes the options of a page and of a batch. With "output" it writes files, as `spool render`
/// does. It has no thread: it moves on only while you ask for its next report.
spool_status spool_pdf_batch_new(spool_pdf_renderer* renderer, const spool_pdf_options* options,
                                 spool_pdf_batch** batch);
/// Cancels what is left, and removes unfinished files. Its tasks still end, and reply.
void spool_pdf_batch_free(spool_pdf_batch* batch);
/// Adds a file or a folder. Reports and output files are named after `name`, or if that is NULL
/// after the path. It never blocks. SPOOL_MISUSE once the batch is closed.
spool_status spool_pdf_batch_add(spool_pdf_batch* batch, const char* path, const char* name);
/// The same for bytes, which are copied. "resume" never skips them.
spool_status spool_pdf_batch_add_bytes(spool_pdf_batch* batch, const void* bytes, size_t count,
                                       const char* name);
/// Says that nothing more will be added. Without "keep_open", asking for a report does that.
spool_status spool_pdf_batch_close(spool_pdf_batch* batch);
/// Waits for the report of a page, or of an input that failed as a whole. At the end it gives
/// SPOOL_OK and NULL. A bad input or page does not fail this call.
spool_status spool_pdf_batch_next(spool_pdf_batch* batch, spool_duration timeout,
                                  spool_pdf_report** report);
/// The same as a task for spool_pdf_task_report, which holds no thread while it waits. Cancelling
/// it loses no report. SPOOL_TASK_WAIT_FOR_ROOM is refused.
spool_status spool_pdf_batch_next_task(spool_pdf_batch* batch,
                                       const spool_task_options* task_options, spool_task** task);
spool_status spool_pdf_task_report(spool_task* task, spool_pdf_report** report);
/// Stops the batch, and does not block. Pages under way are still reported, as cancelled.
spool_status spool_pdf_batch_cancel(spool_pdf_batch* batch);
spool_status spool_pdf_batch_summary(spool_pdf_batch* batch, spool_pdf_summary* summary);

/// A report may outlive its batch. Its strings are never NULL, and live as long as the handle.
void spool_pdf_report_free(spool_pdf_report* report);
spool_pdf_page_status spool_pdf_report_status(const spool_pdf_report* report);
/// The input, as it was named or found.
const char* spool_pdf_report_file(const spool_pdf_report* report);
/// From 0, or -1 where the whole input failed.
int spool_pdf_report_page(const spool_pdf_report* report);
/// Of the input, or 0 if that did not open.
int spool_pdf_report_page_count(const spool_pdf_report* report);
/// The file that holds the page, or "".
const char* spool_pdf_report_output_file(const spool_pdf_report* report);
/// Why it failed, or SPOOL_OK and "" if it did not. `message` may be NULL.
spool_status spool_pdf_report_error(const spool_pdf_report* report, const char** message);
/// The page, as a new handle. Otherwise the report's error, SPOOL_CANCELLED, or for a skipped page
/// SPOOL_INVALID_ARGUMENT. Where one file holds all pages of an input, it has no data or text.
spool_status spool_pdf_report_output(const spool_pdf_report* report, spool_pdf_output** output);
/// Its line as in `spool render --json`, with any text that it has, and no line end.
spool_status spool_pdf_report_json(const spool_pdf_report* report, const char** json);

#ifdef __cplusplus
}
#endif
#undef SPOOL_IS_INT
// NOLINTEND(modernize-*)

#endif
