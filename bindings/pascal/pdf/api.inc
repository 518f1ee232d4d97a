{ Part of the unit SpoolApi: <spool/pdf.h>, name for name. }

const
  SPOOL_NO_LIMIT = High(Int64);

  SPOOL_PDF_SANDBOX_AUTO = 0;
  SPOOL_PDF_SANDBOX_REQUIRE = 1;
  SPOOL_PDF_SANDBOX_OFF = 2;

  SPOOL_PDF_FORMAT_PNG = 0;
  SPOOL_PDF_FORMAT_JPEG = 1;
  SPOOL_PDF_FORMAT_WEBP = 2;
  SPOOL_PDF_FORMAT_TIFF = 3;
  SPOOL_PDF_FORMAT_PPM = 4;

  SPOOL_PDF_PAGE_OK = 0;
  SPOOL_PDF_PAGE_SKIPPED = 1;
  SPOOL_PDF_PAGE_FAILED = 2;
  SPOOL_PDF_PAGE_CANCELLED = 3;

  SPOOL_PDF_ITEM_UNSET = 0;
  SPOOL_PDF_ITEM_TEXT = 1;
  SPOOL_PDF_ITEM_NUMBER = 2;
  SPOOL_PDF_ITEM_BOOLEAN = 3;
  SPOOL_PDF_ITEM_BOX = 4;
  SPOOL_PDF_ITEM_LIST = 5;
  SPOOL_PDF_ITEM_RECORD = 6;

  SPOOL_PDF_VIEW_CHANGED = 0;
  SPOOL_PDF_VIEW_LINK = 1;
  SPOOL_PDF_VIEW_COPIED = 2;
  SPOOL_PDF_VIEW_COPY_FAILED = 3;

  SPOOL_PDF_PIXELS_BGRA = 0;
  SPOOL_PDF_PIXELS_RGBA = 1;
  SPOOL_PDF_PIXELS_RGB = 2;
  SPOOL_PDF_PIXELS_GRAY = 3;

  SPOOL_PDF_FIT_NONE = 0;
  SPOOL_PDF_FIT_WIDTH = 1;
  SPOOL_PDF_FIT_PAGE = 2;

  SPOOL_PDF_MOUSE_PRESS = 0;
  SPOOL_PDF_MOUSE_DOUBLE_CLICK = 1;
  SPOOL_PDF_MOUSE_DRAG = 2;
  SPOOL_PDF_MOUSE_RELEASE = 3;

  SPOOL_PDF_HIT_NOTHING = 0;
  SPOOL_PDF_HIT_TEXT = 1;
  SPOOL_PDF_HIT_LINK = 2;

  SPOOL_PDF_VALUE_TEXT = 0;
  SPOOL_PDF_VALUE_TICKED = 1;
  SPOOL_PDF_VALUE_CHOICES = 2;

  SPOOL_PDF_OPEN_OUTLINE = 1;
  SPOOL_PDF_FILL_FLATTEN = 1;
  SPOOL_PDF_GRAY = 1;
  SPOOL_PDF_MONO = 2;
  SPOOL_PDF_TRANSPARENT = 4;
  SPOOL_PDF_MEDIA_BOX = 8;
  SPOOL_PDF_NO_ANNOTATIONS = 16;
  SPOOL_PDF_ENCODE_SMALL = 1;
  SPOOL_PDF_ENCODE_WITH_TEXT = 2;
  SPOOL_PDF_ENCODE_WITH_WORDS = 4;
  SPOOL_PDF_ENCODE_CONTENT_ORDER = 8;
  SPOOL_PDF_ENCODE_ONLY_NEEDS_OCR = 16;
  SPOOL_PDF_ENCODE_RGB = 32;
  SPOOL_PDF_TEXT_WITH_WORDS = 4;
  SPOOL_PDF_TEXT_CONTENT_ORDER = 8;
  SPOOL_PDF_WARNING_MISSING_FONT = 1;
  SPOOL_PDF_WARNING_XFA = 2;
  SPOOL_PDF_WARNING_PORTFOLIO = 4;
  SPOOL_PDF_WARNING_UNMAPPED_LETTERS = 8;
  SPOOL_PDF_WARNING_BROKEN_IMAGE = 16;
  SPOOL_PDF_WARNING_MISSING_ANNOTATION = 32;
  SPOOL_PDF_WARNING_TRUNCATED_FILE = 64;
  SPOOL_PDF_WARNING_DAMAGED_CONTENT = 128;

type
  TSpoolPdfSandbox = cint;
  TSpoolPdfFormat = cint;
  TSpoolPdfPageStatus = cint;
  TSpoolPdfItemKind = cint;
  TSpoolPdfViewEvent = cint;
  TSpoolPdfValueKind = cint;
  TSpoolPdfFit = cint;
  TSpoolPdfMouse = cint;
  TSpoolPdfHit = cint;
  PSpoolPdfHit = ^TSpoolPdfHit;

  TSpoolPdfBatch = record end;
  PSpoolPdfBatch = ^TSpoolPdfBatch;
  PPSpoolPdfBatch = ^PSpoolPdfBatch;
  TSpoolPdfBytes = record end;
  PSpoolPdfBytes = ^TSpoolPdfBytes;
  PPSpoolPdfBytes = ^PSpoolPdfBytes;
  TSpoolPdfFiles = record end;
  PSpoolPdfFiles = ^TSpoolPdfFiles;
  PPSpoolPdfFiles = ^PSpoolPdfFiles;
  TSpoolPdfDocument = record end;
  PSpoolPdfDocument = ^TSpoolPdfDocument;
  PPSpoolPdfDocument = ^PSpoolPdfDocument;
  TSpoolPdfOptions = record end;
  PSpoolPdfOptions = ^TSpoolPdfOptions;
  PPSpoolPdfOptions = ^PSpoolPdfOptions;
  TSpoolPdfOutput = record end;
  PSpoolPdfOutput = ^TSpoolPdfOutput;
  PPSpoolPdfOutput = ^PSpoolPdfOutput;
  TSpoolPdfRenderer = record end;
  PSpoolPdfRenderer = ^TSpoolPdfRenderer;
  PPSpoolPdfRenderer = ^PSpoolPdfRenderer;
  TSpoolPdfReport = record end;
  PSpoolPdfReport = ^TSpoolPdfReport;
  PPSpoolPdfReport = ^PSpoolPdfReport;
  { The component has the name TSpoolPdfView. }
  TSpoolPdfViewHandle = record end;
  PSpoolPdfView = ^TSpoolPdfViewHandle;
  PPSpoolPdfView = ^PSpoolPdfView;

  PSpoolPdfRendererOptions = ^TSpoolPdfRendererOptions;
  TSpoolPdfRendererOptions = record
    size: csize_t;
    workers: cint;
    sandbox: TSpoolPdfSandbox;
    timeout: TSpoolDuration;
    max_memory: Int64;
    max_pixels: Int64;
    cancel_grace: TSpoolDuration;
    worker_path: PAnsiChar;
    font_dirs: PPAnsiChar;
    font_dir_count: csize_t;
    on_notice: TSpoolMessageFn;
    notice_user: Pointer;
    notice_destroy: TSpoolDestroyFn;
    nice: cint;
    flags: UInt32;
  end;

  PSpoolPdfOpenOptions = ^TSpoolPdfOpenOptions;
  TSpoolPdfOpenOptions = record
    size: csize_t;
    passwords: PPAnsiChar;
    password_count: csize_t;
    name: PAnsiChar;
    flags: UInt64;
  end;

  PSpoolPdfRenderOptions = ^TSpoolPdfRenderOptions;
  TSpoolPdfRenderOptions = record
    size: csize_t;
    dpi: Double;
    width: cint;
    height: cint;
    max_side: cint;
    rotate: cint;
    flags: UInt64;
    region_x: cint;
    region_y: cint;
    region_width: cint;
    region_height: cint;
    crop_x: Double;
    crop_y: Double;
    crop_width: Double;
    crop_height: Double;
  end;

  PSpoolPdfEncodeOptions = ^TSpoolPdfEncodeOptions;
  TSpoolPdfEncodeOptions = record
    size: csize_t;
    format: TSpoolPdfFormat;
    quality: cint;
    flags: UInt64;
  end;

  PSpoolPdfTextOptions = ^TSpoolPdfTextOptions;
  TSpoolPdfTextOptions = record
    size: csize_t;
    flags: UInt64;
    crop_x: Double;
    crop_y: Double;
    crop_width: Double;
    crop_height: Double;
  end;

  PSpoolPdfBox = ^TSpoolPdfBox;
  TSpoolPdfBox = record
    x0: Double;
    y0: Double;
    x1: Double;
    y1: Double;
  end;

  PSpoolPdfWord = ^TSpoolPdfWord;
  TSpoolPdfWord = record
    size: csize_t;
    text: PAnsiChar;
    box: TSpoolPdfBox;
    line: cint;
    block: cint;
  end;

  PSpoolPdfFacts = ^TSpoolPdfFacts;
  TSpoolPdfFacts = record
    size: csize_t;
    image_coverage: Double;
    image_dpi: Double;
    invisible_chars: cint;
    unmapped_chars: cint;
    needs_ocr: cint;
    flags: UInt32;
    hidden_chars: cint;
    reserved: cint;
  end;

  PSpoolPdfInfo = ^TSpoolPdfInfo;
  TSpoolPdfInfo = record
    size: csize_t;
    label_: PAnsiChar;
    link_count: csize_t;
    links_truncated: cint;
    rotation: cint;
  end;

  PSpoolPdfLink = ^TSpoolPdfLink;
  TSpoolPdfLink = record
    size: csize_t;
    uri: PAnsiChar;
    box: TSpoolPdfBox;
    page: cint;
    flags: UInt32;
  end;

  PSpoolPdfOutlineEntry = ^TSpoolPdfOutlineEntry;
  TSpoolPdfOutlineEntry = record
    size: csize_t;
    title: PAnsiChar;
    page: cint;
    depth: cint;
    left: Double;
    top: Double;
    zoom: Double;
    kind: PAnsiChar;
    uri: PAnsiChar;
    target: PAnsiChar;
  end;

  PSpoolPdfItem = ^TSpoolPdfItem;
  TSpoolPdfItem = record
    size: csize_t;
    text: PAnsiChar;
    number: Double;
    box: TSpoolPdfBox;
    kind: TSpoolPdfItemKind;
    reserved: cint;
  end;

  PSpoolPdfViewState = ^TSpoolPdfViewState;
  TSpoolPdfViewState = record
    size: csize_t;
    revision, width, height, x, y, matches, match: Int64;
    zoom: Double;
    fit: TSpoolPdfFit;
    page, first_shown, last_shown, complete, has_selection, searching, unsearched: cint;
  end;

  PSpoolPdfShownPage = ^TSpoolPdfShownPage;
  TSpoolPdfShownPage = record
    size: csize_t;
    error: PAnsiChar;
    box: TSpoolPdfBox;
  end;

  PSpoolPdfFieldValue = ^TSpoolPdfFieldValue;
  TSpoolPdfFieldValue = record
    name: PAnsiChar;
    kind: TSpoolPdfValueKind;
    ticked: cint;
    text: PAnsiChar;
    choices: PPAnsiChar;
    choice_count: csize_t;
  end;

  TSpoolPdfPartialFn = procedure(reply_user: Pointer; picture: PSpoolPdfOutput); cdecl;
  TSpoolPdfViewFn = procedure(user: Pointer; event: TSpoolPdfViewEvent; text: PAnsiChar); cdecl;

  PSpoolPdfSummary = ^TSpoolPdfSummary;
  TSpoolPdfSummary = record
    size: csize_t;
    ok: cint;
    skipped: cint;
    failed: cint;
    cancelled: cint;
    ended: cint;
    interrupted: cint;
    stopped_by: TSpoolStatus;
    flags: UInt32;
  end;

function spool_pdf_renderer_new(executor: PSpoolExecutor; options: PSpoolPdfRendererOptions;
  renderer: PPSpoolPdfRenderer): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_pdf_renderer_free(renderer: PSpoolPdfRenderer); cdecl; external SpoolLibrary;
function spool_pdf_open(renderer: PSpoolPdfRenderer; path: PAnsiChar; options: PSpoolPdfOpenOptions;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_open_bytes(renderer: PSpoolPdfRenderer; bytes: Pointer; count: csize_t;
  options: PSpoolPdfOpenOptions; task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_open_fd(renderer: PSpoolPdfRenderer; fd: cint; options: PSpoolPdfOpenOptions;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_render(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  options: PSpoolPdfRenderOptions; task_options: PSpoolTaskOptions;
  task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_encode(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  options: PSpoolPdfRenderOptions; encoding: PSpoolPdfEncodeOptions;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_text(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_text_with_options(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument;
  page: cint; options: PSpoolPdfTextOptions; task_options: PSpoolTaskOptions;
  task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_page_info(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_task_document(task: PSpoolTask; document: PPSpoolPdfDocument): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_task_output(task: PSpoolTask; output: PPSpoolPdfOutput): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_pdf_document_free(document: PSpoolPdfDocument); cdecl; external SpoolLibrary;
function spool_pdf_document_page_count(document: PSpoolPdfDocument): cint; cdecl;
  external SpoolLibrary;
function spool_pdf_document_page_size(document: PSpoolPdfDocument; page: cint; width: PDouble;
  height: PDouble): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_document_metadata(document: PSpoolPdfDocument; key: PAnsiChar): PAnsiChar; cdecl;
  external SpoolLibrary;
function spool_pdf_document_outline_count(document: PSpoolPdfDocument; truncated: pcint): csize_t;
  cdecl; external SpoolLibrary;
function spool_pdf_document_outline_entry(document: PSpoolPdfDocument; index: csize_t;
  entry: PSpoolPdfOutlineEntry): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_pdf_output_free(output: PSpoolPdfOutput); cdecl; external SpoolLibrary;
function spool_pdf_output_width(output: PSpoolPdfOutput): cint; cdecl; external SpoolLibrary;
function spool_pdf_output_height(output: PSpoolPdfOutput): cint; cdecl; external SpoolLibrary;
function spool_pdf_output_dpi(output: PSpoolPdfOutput): Double; cdecl; external SpoolLibrary;
function spool_pdf_output_stride(output: PSpoolPdfOutput): cint; cdecl; external SpoolLibrary;
function spool_pdf_output_data(output: PSpoolPdfOutput; count: pcsize_t): PByte; cdecl;
  external SpoolLibrary;
function spool_pdf_output_has_alpha(output: PSpoolPdfOutput): cint; cdecl; external SpoolLibrary;
function spool_pdf_output_copy_pixels(output: PSpoolPdfOutput; top_row: PByte; stride: cint;
  format: cint): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_output_text(output: PSpoolPdfOutput): PAnsiChar; cdecl; external SpoolLibrary;
function spool_pdf_output_warnings(output: PSpoolPdfOutput): UInt64; cdecl; external SpoolLibrary;
function spool_pdf_output_word_count(output: PSpoolPdfOutput): csize_t; cdecl;
  external SpoolLibrary;
function spool_pdf_output_word(output: PSpoolPdfOutput; index: csize_t;
  word: PSpoolPdfWord): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_output_facts(output: PSpoolPdfOutput; facts: PSpoolPdfFacts): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_output_info(output: PSpoolPdfOutput; info: PSpoolPdfInfo): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_output_link(output: PSpoolPdfOutput; index: csize_t;
  link: PSpoolPdfLink): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_options_new(options: PPSpoolPdfOptions): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_pdf_options_free(options: PSpoolPdfOptions); cdecl; external SpoolLibrary;
function spool_pdf_options_set(options: PSpoolPdfOptions; name: PAnsiChar;
  value: PAnsiChar): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_renderer_new_with_options(executor: PSpoolExecutor; options: PSpoolPdfOptions;
  renderer: PPSpoolPdfRenderer): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_page(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  options: PSpoolPdfOptions; task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_output_link_count(output: PSpoolPdfOutput): csize_t; cdecl;
  external SpoolLibrary;
function spool_pdf_output_label(output: PSpoolPdfOutput): PAnsiChar; cdecl; external SpoolLibrary;
function spool_pdf_output_rotation(output: PSpoolPdfOutput): cint; cdecl; external SpoolLibrary;
function spool_pdf_output_page_size(output: PSpoolPdfOutput; width: PDouble;
  height: PDouble): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_output_json(output: PSpoolPdfOutput; field: PAnsiChar;
  json: PPAnsiChar): TSpoolStatus; cdecl; external SpoolLibrary;

function spool_pdf_batch_new(renderer: PSpoolPdfRenderer; options: PSpoolPdfOptions;
  batch: PPSpoolPdfBatch): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_pdf_batch_free(batch: PSpoolPdfBatch); cdecl; external SpoolLibrary;
function spool_pdf_batch_add(batch: PSpoolPdfBatch; path: PAnsiChar; name: PAnsiChar): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_batch_add_bytes(batch: PSpoolPdfBatch; bytes: Pointer; count: csize_t;
  name: PAnsiChar): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_batch_close(batch: PSpoolPdfBatch): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_batch_next(batch: PSpoolPdfBatch; timeout: TSpoolDuration;
  report: PPSpoolPdfReport): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_batch_next_task(batch: PSpoolPdfBatch; task_options: PSpoolTaskOptions;
  task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_task_report(task: PSpoolTask; report: PPSpoolPdfReport): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_batch_cancel(batch: PSpoolPdfBatch): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_batch_summary(batch: PSpoolPdfBatch; summary: PSpoolPdfSummary): TSpoolStatus;
  cdecl; external SpoolLibrary;
procedure spool_pdf_report_free(report: PSpoolPdfReport); cdecl; external SpoolLibrary;
function spool_pdf_report_status(report: PSpoolPdfReport): TSpoolPdfPageStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_report_file(report: PSpoolPdfReport): PAnsiChar; cdecl; external SpoolLibrary;
function spool_pdf_report_page(report: PSpoolPdfReport): cint; cdecl; external SpoolLibrary;
function spool_pdf_report_page_count(report: PSpoolPdfReport): cint; cdecl; external SpoolLibrary;
function spool_pdf_report_output_file(report: PSpoolPdfReport): PAnsiChar; cdecl;
  external SpoolLibrary;
function spool_pdf_report_error(report: PSpoolPdfReport; message: PPAnsiChar): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_report_output(report: PSpoolPdfReport; output: PPSpoolPdfOutput): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_report_json(report: PSpoolPdfReport; json: PPAnsiChar): TSpoolStatus; cdecl;
  external SpoolLibrary;

function spool_pdf_output_item(output: PSpoolPdfOutput; path: PAnsiChar;
  item: PSpoolPdfItem): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_print_page(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  device: Pointer; options: PSpoolPdfOptions; token: PSpoolToken; warnings: PUInt64): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_view_new(renderer: PSpoolPdfRenderer; on_event: TSpoolPdfViewFn; user: Pointer;
  destroy: TSpoolDestroyFn; view: PPSpoolPdfView): TSpoolStatus; cdecl; external SpoolLibrary;
procedure spool_pdf_view_free(view: PSpoolPdfView); cdecl; external SpoolLibrary;
function spool_pdf_view_set_document(view: PSpoolPdfView;
  document: PSpoolPdfDocument): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_resize(view: PSpoolPdfView; width: cint; height: cint;
  dpi: Double): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_set_zoom(view: PSpoolPdfView; zoom: Double; x: Double;
  y: Double): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_set_fit(view: PSpoolPdfView; fit: TSpoolPdfFit): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_view_scroll_to(view: PSpoolPdfView; x: Int64; y: Int64): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_view_go_to(view: PSpoolPdfView; page: cint; left: Double;
  top: Double): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_mouse(view: PSpoolPdfView; action: TSpoolPdfMouse; x: Double;
  y: Double): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_hit(view: PSpoolPdfView; x: Double; y: Double;
  hit: PSpoolPdfHit): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_open_address(view: PSpoolPdfView; uri: PAnsiChar): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_view_select_match(view: PSpoolPdfView): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_select_all(view: PSpoolPdfView): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_copy(view: PSpoolPdfView): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_find(view: PSpoolPdfView; phrase: PAnsiChar): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_view_find_next(view: PSpoolPdfView; backwards: cint): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_view_get_state(view: PSpoolPdfView; state: PSpoolPdfViewState): TSpoolStatus;
  cdecl; external SpoolLibrary;
function spool_pdf_view_page(view: PSpoolPdfView; page: cint;
  shown: PSpoolPdfShownPage): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_view_paint(view: PSpoolPdfView; top_row: PByte; stride: cint;
  background: UInt32): TSpoolStatus; cdecl; external SpoolLibrary;

function spool_pdf_output_character_at(output: PSpoolPdfOutput; x: Double; y: Double; reach: Double;
  start: pcint): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_output_place_at(output: PSpoolPdfOutput; x: Double; y: Double;
  place: pcint): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_output_text_between(output: PSpoolPdfOutput; start: cint; end_: cint;
  text: PPAnsiChar; count: pcsize_t): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_output_boxes_between(output: PSpoolPdfOutput; start: cint; end_: cint;
  boxes: PSpoolPdfBox; capacity: csize_t; count: pcsize_t): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_to_pixels(options: PSpoolPdfOptions; page_width: Double; page_height: Double;
  box: PSpoolPdfBox): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_to_points(options: PSpoolPdfOptions; page_width: Double; page_height: Double;
  box: PSpoolPdfBox): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_page_progressively(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument;
  page: cint; options: PSpoolPdfOptions; on_partial: TSpoolPdfPartialFn;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;

function spool_pdf_fill(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument;
  values: PSpoolPdfFieldValue; count: csize_t; flags: UInt64; task_options: PSpoolTaskOptions;
  task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_task_bytes(task: PSpoolTask; bytes: PPSpoolPdfBytes): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_bytes_data(bytes: PSpoolPdfBytes; count: pcsize_t): PByte; cdecl;
  external SpoolLibrary;
procedure spool_pdf_bytes_free(bytes: PSpoolPdfBytes); cdecl; external SpoolLibrary;

function spool_pdf_list_attachments(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_list_images(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument; page: cint;
  task_options: PSpoolTaskOptions; task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
function spool_pdf_task_files(task: PSpoolTask; files: PPSpoolPdfFiles): TSpoolStatus; cdecl;
  external SpoolLibrary;
procedure spool_pdf_files_free(files: PSpoolPdfFiles); cdecl; external SpoolLibrary;
function spool_pdf_files_count(files: PSpoolPdfFiles): csize_t; cdecl; external SpoolLibrary;
function spool_pdf_files_name(files: PSpoolPdfFiles; index: csize_t): PAnsiChar; cdecl;
  external SpoolLibrary;
function spool_pdf_files_size(files: PSpoolPdfFiles; index: csize_t): Int64; cdecl;
  external SpoolLibrary;
function spool_pdf_files_json(files: PSpoolPdfFiles; json: PPAnsiChar): TSpoolStatus; cdecl;
  external SpoolLibrary;
function spool_pdf_read_file(renderer: PSpoolPdfRenderer; document: PSpoolPdfDocument;
  files: PSpoolPdfFiles; index: csize_t; task_options: PSpoolTaskOptions;
  task: PPSpoolTask): TSpoolStatus; cdecl; external SpoolLibrary;
