// The renderer, and the calls that make its tasks.

#include <spool/pdf/renderer.hpp>

#include "capi/pdf_handles.hpp"

using namespace spool;
using namespace spool::capi;

namespace {

/// In C, 0 is the default; in C++ it is no limit.
template <class Limit, class Unit = Limit>
void set_limit(Limit& limit, std::int64_t given) {
  if (given != 0) limit = Unit(given == SPOOL_NO_LIMIT ? 0 : given);
}

pdf::OpenOptions open_options(const spool_pdf_open_options* given) {
  const auto fields = read_options(given, "spool_pdf_open_options");
  check_flags(fields.flags, SPOOL_PDF_OPEN_OUTLINE, "spool_pdf_open_options");
  pdf::OpenOptions options{.name = or_empty(fields.name),
                           .outline = (fields.flags & SPOOL_PDF_OPEN_OUTLINE) != 0};
  for (const char* password : items(fields.passwords, fields.password_count, "passwords")) {
    options.passwords.emplace_back(&need(password, "a password"));
  }
  return options;
}

pdf::Crop crop_in(const auto& fields) {
  return {fields.crop_x, fields.crop_y, fields.crop_width, fields.crop_height};
}

pdf::TextOrder order_of(bool as_drawn) {
  return as_drawn ? pdf::TextOrder::content : pdf::TextOrder::reading;
}

pdf::RenderOptions render_options(const spool_pdf_render_options* given) {
  const auto fields = read_options(given, "spool_pdf_render_options");
  check_flags(fields.flags,
              SPOOL_PDF_GRAY | SPOOL_PDF_MONO | SPOOL_PDF_TRANSPARENT | SPOOL_PDF_MEDIA_BOX |
                  SPOOL_PDF_NO_ANNOTATIONS,
              "spool_pdf_render_options");
  const auto has = [&](std::uint64_t flag) { return (fields.flags & flag) != 0; };
  pdf::RenderOptions options{
      .width = fields.width,
      .height = fields.height,
      .max_side = fields.max_side,
      .region = {fields.region_x, fields.region_y, fields.region_width, fields.region_height},
      .gray = has(SPOOL_PDF_GRAY),
      .mono = has(SPOOL_PDF_MONO),
      .transparent = has(SPOOL_PDF_TRANSPARENT),
      .rotate = fields.rotate,
      .box = has(SPOOL_PDF_MEDIA_BOX) ? pdf::Box::media : pdf::Box::crop,
      .annotations = !has(SPOOL_PDF_NO_ANNOTATIONS),
      .crop = crop_in(fields)};
  if (fields.dpi != 0) options.dpi = fields.dpi;
  return options;
}

pdf::EncodeOptions encode_options(const spool_pdf_encode_options* given) {
  const auto fields = read_options(given, "spool_pdf_encode_options");
  check_flags(fields.flags,
              SPOOL_PDF_ENCODE_SMALL | SPOOL_PDF_ENCODE_WITH_TEXT | SPOOL_PDF_ENCODE_WITH_WORDS |
                  SPOOL_PDF_ENCODE_CONTENT_ORDER | SPOOL_PDF_ENCODE_ONLY_NEEDS_OCR |
                  SPOOL_PDF_ENCODE_RGB,
              "spool_pdf_encode_options");
  const auto has = [&](std::uint64_t flag) { return (fields.flags & flag) != 0; };
  pdf::EncodeOptions options{.format = convert(fields.format, pdf::Format::ppm, "spool_pdf_format"),
                             .text = has(SPOOL_PDF_ENCODE_WITH_TEXT),
                             .order = order_of(has(SPOOL_PDF_ENCODE_CONTENT_ORDER)),
                             .words = has(SPOOL_PDF_ENCODE_WITH_WORDS),
                             .only_needs_ocr = has(SPOOL_PDF_ENCODE_ONLY_NEEDS_OCR),
                             .rgb = has(SPOOL_PDF_ENCODE_RGB)};
  if (fields.quality != 0) options.quality = fields.quality;
  if (has(SPOOL_PDF_ENCODE_SMALL)) options.compression = pdf::Compression::small;
  return options;
}

pdf::TextOptions text_options(const spool_pdf_text_options* given) {
  const auto fields = read_options(given, "spool_pdf_text_options");
  check_flags(fields.flags, SPOOL_PDF_TEXT_WITH_WORDS | SPOOL_PDF_TEXT_CONTENT_ORDER,
              "spool_pdf_text_options");
  return {.order = order_of((fields.flags & SPOOL_PDF_TEXT_CONTENT_ORDER) != 0),
          .words = (fields.flags & SPOOL_PDF_TEXT_WITH_WORDS) != 0,
          .crop = crop_in(fields)};
}

pdf::FieldValue field_value_of(const spool_pdf_field_value& given) {
  const auto kind = convert(given.kind, SPOOL_PDF_VALUE_CHOICES, "spool_pdf_value_kind");
  if (kind == SPOOL_PDF_VALUE_TEXT) return std::string(or_empty(given.text));
  if (kind == SPOOL_PDF_VALUE_TICKED) return given.ticked != 0;
  std::vector<std::string> choices;
  for (const char* choice : items(given.choices, given.choice_count, "choices")) {
    choices.emplace_back(&need(choice, "a choice"));
  }
  return choices;
}

template <class MakeSource>
spool_status open_source(spool_pdf_renderer* renderer, const spool_pdf_open_options* options,
                         const spool_task_options* task_options, spool_task** task,
                         MakeSource source) {
  return guard([&] {
    Submission submission(task_options, task);
    pdf::Renderer& to = *need(renderer, "renderer").renderer;
    const pdf::OpenOptions how = open_options(options);
    submission.submit<pdf::Document>([&](bool wait_for_room, auto... rest) {
      return wait_for_room ? to.open_blocking(source(), how, std::move(rest)...)
                           : to.open(source(), how, std::move(rest)...);
    });
  });
}

template <class MakeRequest>
spool_status start_page(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                        const spool_task_options* task_options, spool_task** task,
                        MakeRequest make_request) {
  return guard([&] {
    Submission submission(task_options, task);
    pdf::Renderer& to = *need(renderer, "renderer").renderer;
    const pdf::Document from = need(document, "document").document;
    const pdf::PageRequest request = make_request();
    submission.submit<pdf::Page>([&](bool wait_for_room, auto... rest) {
      return wait_for_room ? to.page_blocking(from, page, request, std::move(rest)...)
                           : to.page(from, page, request, std::move(rest)...);
    });
  });
}

spool_pdf_renderer* new_renderer(spool_executor* executor, pdf::RendererOptions options,
                                 RendererSettings settings) {
  const spool_executor& pool = need(executor, "executor");
  // The shared executor has no owner, and never goes.
  auto renderer = std::make_shared<pdf::Renderer>(pool.executor, std::move(options));
  const auto alive = pool.owned ? pool.owned : std::shared_ptr<Executor>(renderer, &pool.executor);
  return new spool_pdf_renderer{std::move(renderer), alive, std::move(settings)};
}

}  // namespace

spool_status spool_pdf_renderer_new(spool_executor* executor,
                                    const spool_pdf_renderer_options* options,
                                    spool_pdf_renderer** renderer) {
  return guard([&] {
    using std::chrono::nanoseconds;
    const spool_pdf_renderer_options fields = known_fields(options);
    UserData notice_user(fields.notice_user, fields.notice_destroy);
    auto& made = output(renderer, "renderer");
    check_options(options, "spool_pdf_renderer_options");
    check_flags(fields.flags, 0, "spool_pdf_renderer_options");

    pdf::RendererOptions converted{
        .workers = fields.workers,
        .sandbox = convert(fields.sandbox, pdf::Sandbox::off, "spool_pdf_sandbox"),
        .worker_path = or_empty(fields.worker_path),
        .nice = fields.nice};
    set_limit<decltype(converted.timeout), nanoseconds>(converted.timeout, fields.timeout);
    set_limit(converted.max_memory, fields.max_memory);
    set_limit(converted.max_pixels, fields.max_pixels);
    if (fields.cancel_grace != 0) converted.cancel_grace = nanoseconds(fields.cancel_grace);
    for (const char* folder : items(fields.font_dirs, fields.font_dir_count, "font_dirs")) {
      converted.font_dirs.emplace_back(&need(folder, "a font folder"));
    }
    if (auto tell = bind_shared(fields.on_notice, std::move(notice_user))) {
      converted.on_notice = [tell](const std::string& message) { tell(message.c_str()); };
    }
    made = new_renderer(executor, std::move(converted), {});
  });
}

spool_status spool_pdf_renderer_new_with_options(spool_executor* executor,
                                                 const spool_pdf_options* options,
                                                 spool_pdf_renderer** renderer) {
  return guard([&] {
    auto& made = output(renderer, "renderer");
    const spool_pdf_options& how = options_for_renderer(options);
    made = new_renderer(executor, how.values.renderer, how.for_renderer);
  });
}

void spool_pdf_renderer_free(spool_pdf_renderer* renderer) { free_handle(renderer); }

spool_status spool_pdf_open(spool_pdf_renderer* renderer, const char* path,
                            const spool_pdf_open_options* options,
                            const spool_task_options* task_options, spool_task** task) {
  return open_source(renderer, options, task_options, task,
                     [&] { return pdf::Source(&need(path, "path")); });
}

spool_status spool_pdf_open_bytes(spool_pdf_renderer* renderer, const void* bytes, size_t count,
                                  const spool_pdf_open_options* options,
                                  const spool_task_options* task_options, spool_task** task) {
  return open_source(renderer, options, task_options, task, [&] {
    return pdf::Source::bytes(items(static_cast<const std::byte*>(bytes), count, "bytes"));
  });
}

spool_status spool_pdf_open_fd(spool_pdf_renderer* renderer, int fd,
                               const spool_pdf_open_options* options,
                               const spool_task_options* task_options, spool_task** task) {
  return open_source(renderer, options, task_options, task,
                     [&] { return pdf::Source::descriptor(fd); });
}

spool_status spool_pdf_page(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                            const spool_pdf_options* options,
                            const spool_task_options* task_options, spool_task** task) {
  return start_page(renderer, document, page, task_options, task,
                    [&] { return options_for_page(options, *renderer); });
}

spool_status spool_pdf_page_progressively(spool_pdf_renderer* renderer,
                                          spool_pdf_document* document, int page,
                                          const spool_pdf_options* options,
                                          void (*on_partial)(void*, spool_pdf_output*),
                                          const spool_task_options* task_options,
                                          spool_task** task) {
  return guard([&] {
    Submission submission(task_options, task);
    pdf::Renderer& to = *need(renderer, "renderer").renderer;
    const spool_task_options fields = known_fields(task_options);
    if (on_partial == nullptr || (fields.flags & SPOOL_TASK_WAIT_FOR_ROOM) != 0) {
      throw Failure(SPOOL_INVALID_ARGUMENT, "it needs on_partial, and cannot wait for room");
    }
    // The reply owns the user data, and outlives every call of this.
    const auto show = [on_partial, user = fields.reply_user,
                       until = fields.reply_until != nullptr
                                   ? fields.reply_until->token
                                   : CancelToken()](const pdf::Page& picture) {
      if (!until.cancelled()) call_program(on_partial, user, new spool_pdf_output{picture});
    };
    submission.submit<pdf::Page>([&](bool /*wait_for_room*/, auto... rest) -> Task<pdf::Page> {
      if constexpr (sizeof...(rest) == 1) {
        throw Failure(SPOOL_INVALID_ARGUMENT, "partial pictures need a reply");
      } else {
        return to.page_progressively(need(document, "document").document, page,
                                     options_for_page(options, *renderer), show,
                                     std::move(rest)...);
      }
    });
  });
}

spool_status spool_pdf_render(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                              const spool_pdf_render_options* options,
                              const spool_task_options* task_options, spool_task** task) {
  return start_page(renderer, document, page, task_options, task,
                    [&] { return pdf::request_for(render_options(options)); });
}

spool_status spool_pdf_encode(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                              const spool_pdf_render_options* options,
                              const spool_pdf_encode_options* encoding,
                              const spool_task_options* task_options, spool_task** task) {
  return start_page(renderer, document, page, task_options, task, [&] {
    return pdf::request_for(render_options(options), encode_options(encoding));
  });
}

spool_status spool_pdf_text(spool_pdf_renderer* renderer, spool_pdf_document* document, int page,
                            const spool_task_options* task_options, spool_task** task) {
  return spool_pdf_text_with_options(renderer, document, page, nullptr, task_options, task);
}

spool_status spool_pdf_text_with_options(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                         int page, const spool_pdf_text_options* options,
                                         const spool_task_options* task_options,
                                         spool_task** task) {
  return start_page(renderer, document, page, task_options, task,
                    [&] { return pdf::request_for(text_options(options)); });
}

spool_status spool_pdf_page_info(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                 int page, const spool_task_options* task_options,
                                 spool_task** task) {
  return start_page(renderer, document, page, task_options, task,
                    [&] { return pdf::PageRequest{.image = false, .parts = pdf::Part::links}; });
}

spool_status spool_pdf_fill(spool_pdf_renderer* renderer, spool_pdf_document* document,
                            const spool_pdf_field_value* values, size_t count, uint64_t flags,
                            const spool_task_options* task_options, spool_task** task) {
  return start_read(renderer, document, task_options, task, [&] {
    check_flags(flags, SPOOL_PDF_FILL_FLATTEN, "spool_pdf_fill");
    pdf::FilledCopy copy{.options = {.flatten = (flags & SPOOL_PDF_FILL_FLATTEN) != 0}};
    for (const spool_pdf_field_value& given : items(values, count, "values")) {
      copy.values.emplace_back(&need(given.name, "a field's name"), field_value_of(given));
    }
    return copy;
  });
}
