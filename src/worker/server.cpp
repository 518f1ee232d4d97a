#include "worker/server.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include "image/encoder.hpp"
#include "image/ink.hpp"
#include "os/mapping.hpp"
#include "protocol/codec.hpp"
#include "worker/content.hpp"
#include "worker/draw/overlay.hpp"
#include "worker/embedded/attachments.hpp"
#include "worker/file/failure.hpp"
#include "worker/forms/fill.hpp"
#include "worker/objects/damage.hpp"
#include "worker/parts/navigation.hpp"

namespace spool::worker {
namespace {

using protocol::Code;

class Stopwatch {
 public:
  /// The microseconds since the last call.
  std::uint32_t lap() {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return static_cast<std::uint32_t>((last_ - before) / std::chrono::microseconds(1));
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

std::string sides(std::int32_t width, std::int32_t height) {
  return std::to_string(width) + " x " + std::to_string(height) + " pixels";
}

image::Colour colour_of(const pdf::PageRequest& request) {
  if (request.mono) return image::Colour::mono;
  return request.gray ? image::Colour::gray : image::Colour::full;
}

image::Bitmap shape_of(const protocol::Layout& layout, const pdf::PageRequest& request) {
  return {.width = static_cast<std::size_t>(layout.output.width),
          .height = static_cast<std::size_t>(layout.output.height),
          .alpha = request.transparent};
}

// Refuses a crop or a region that misses the page.
void check_part(protocol::PageSize size, const protocol::Geometry& geometry) {
  const auto [width, height] = protocol::turned(size, geometry.quarter_turns);
  if (geometry.crop && (geometry.crop->left >= width || geometry.crop->top >= height)) {
    throw Failure(Code::page_out_of_range, "the crop lies outside the page, which is " +
                                               std::to_string(std::llround(width)) + " x " +
                                               std::to_string(std::llround(height)) + " points");
  }
  const protocol::Layout layout = protocol::lay_out(size, geometry);
  if (layout.verdict == protocol::Layout::Verdict::region_outside) {
    throw Failure(Code::page_out_of_range, "the region lies outside the page, which is " +
                                               sides(layout.page_width, layout.page_height));
  }
}

protocol::Layout check_layout(protocol::PageSize size, const protocol::Page& asked) {
  check_part(size, asked.geometry());
  const protocol::Layout layout = protocol::lay_out(size, asked.geometry());
  const protocol::Rect output = layout.output;
  if (std::max(layout.page_width, layout.page_height) > protocol::max_page_side) {
    throw Failure(Code::too_large, "a side would be longer than the limit of " +
                                       std::to_string(protocol::max_page_side) + " pixels");
  }
  if (layout.verdict == protocol::Layout::Verdict::too_large) {
    throw Failure(Code::too_large, sides(output.width, output.height) + " is over the limit of " +
                                       std::to_string(asked.max_pixels));
  }
  const image::Bitmap shape = shape_of(layout, asked.request);
  if (const auto format = asked.request.format)
    image::check_size(*format, shape.width, shape.height);
  return layout;
}

// The places in /Annots of those that have an appearance to show.
std::vector<int> shown_appearances(pdfium::Page* page) {
  constexpr int unseen = pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;
  std::vector<int> places;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(page, at));
    if (pdfium::FPDFAnnot_HasKey(annotation.get(), "AP") != 0 &&
        (pdfium::FPDFAnnot_GetFlags(annotation.get()) & unseen) == 0) {
      places.push_back(at);
    }
  }
  return places;
}

// The file has one more byte than the pixels, which tells the parent that the paper is ready.
os::Mapping supply_live(image::Bitmap& bitmap, const os::Fd& file) {
  os::Mapping memory = os::Mapping::shared(file.get(), bitmap.size() + 1);
  bitmap.pixels = reinterpret_cast<std::uint8_t*>(memory.bytes().data());
  if (!bitmap.alpha) std::memset(bitmap.pixels, 0xFF, bitmap.size());
  std::atomic_thread_fence(std::memory_order_release);
  memory.bytes().back() = std::byte{1};
  return memory;
}

}  // namespace

void Server::stop_if_cancelled(protocol::RequestId id) const {
  if (cancel_list_.cancelled(id)) throw Failure(Code::cancelled, "cancelled");
}

Answer<protocol::Opened> Server::serve(const protocol::Open& request, os::Fd file) {
  close(request.document);
  stop_if_cancelled(request.id);
  Document& document =
      documents_.try_emplace(request.document, std::move(file), request.passwords).first->second;
  try {
    Answer<protocol::Opened> answer{document.describe()};
    if (request.page_sizes) {
      std::vector<protocol::PageSize> sizes;
      for (int index = 0; index < document.page_count(); ++index) {
        stop_if_cancelled(request.id);
        sizes.push_back(document.page_size(index));
      }
      std::vector<std::byte> outline;
      if (request.outline) outline = protocol::encode_details(read_outline(document));
      answer.message.outline_size = outline.size();
      auto out = protocol::make_payload({protocol::encode_page_sizes(sizes), outline});
      answer.message.page_sizes = std::move(out.payload);
      answer.file = std::move(out.file);
    }
    document.check_reads();
    return answer;
  } catch (...) {
    close(request.document);
    throw;
  }
}

void Server::close(protocol::DocumentId document) {
  if (page_key_.document == document) page_.reset();
  image_files_.forget();
  documents_.erase(document);
}

Document& Server::open_document(protocol::DocumentId id) {
  const auto found = documents_.find(id);
  if (found == documents_.end()) throw Failure(Code::io, "the document is not open");
  return found->second;
}

auto Server::checking_reads(Document& document, const char* subject, const auto& work) {
  try {
    auto answer = work();
    document.check_reads();
    return answer;
  } catch (const Failure& failure) {
    // A more urgent request is probably waiting, so the page is closed after that one.
    if (failure.code() == Code::cancelled) keep_page_ = true;
    document.check_reads();  // A failed read looks like damage.
    throw;
  } catch (const std::runtime_error& error) {
    if (!objects::is_parser_error(error)) throw;
    document.check_reads();
    throw Failure(Code::damaged, std::string(subject) + " is damaged");
  }
}

Answer<protocol::PageDone> Server::serve(const protocol::Page& request, os::Fd live) {
  stop_if_cancelled(request.id);
  Document& document = open_document(request.document);
  if (request.index < 0 || request.index >= document.page_count()) {
    throw Failure(Code::page_out_of_range,
                  "the last page is " + std::to_string(document.page_count()));
  }
  return checking_reads(document, "the page", [&] { return make_page(document, request, live); });
}

Answer<protocol::Exported> Server::serve(const protocol::Export& request, os::Fd file) {
  stop_if_cancelled(request.id);
  Document& document = open_document(request.document);
  const auto size = static_cast<std::size_t>(request.what.size);
  const auto wanted =
      file ? protocol::decode_export(os::Mapping::read_only(file.get(), size).bytes())
           : protocol::decode_export(request.what.bytes);
  if (!wanted) throw Failure(Code::io, "the request makes no sense");
  page_.reset();
  auto out =
      checking_reads(document, "the file", [&] { return make_export(document, request, *wanted); });
  if (out.payload.size > protocol::max_export_size) {
    throw Failure(Code::too_large, "the result is over the limit of 4 GiB");
  }
  return {{.payload = std::move(out.payload)}, std::move(out.file)};
}

protocol::OutgoingPayload Server::make_export(Document& document, const protocol::Export& request,
                                              const pdf::detail::Export& wanted) {
  const std::function<void()> check_cancel = [&] { stop_if_cancelled(request.id); };
  if (const auto* copy = std::get_if<pdf::FilledCopy>(&wanted)) {
    const std::string file = fill_form(document, *copy, check_cancel);
    return protocol::make_payload({std::as_bytes(std::span(file))});
  }
  if (std::holds_alternative<pdf::AttachmentList>(wanted)) {
    return protocol::make_payload(
        {protocol::encode_details(embedded::list_attachments(document, check_cancel))});
  }
  if (const auto* images = std::get_if<pdf::ImageList>(&wanted)) {
    return protocol::make_payload(
        {protocol::encode_details(image_files_.list(document, images->page))});
  }
  const auto* attachment = std::get_if<pdf::Attachment>(&wanted);
  const image::Buffer file =
      attachment != nullptr
          ? embedded::read_attachment(document, *attachment)
          : image_files_.read(document, std::get<pdf::EmbeddedImage>(wanted), request.max_pixels);
  return protocol::make_payload({std::as_bytes(file.bytes())});
}

Answer<protocol::PageDone> Server::make_page(Document& document, const protocol::Page& asked,
                                             const os::Fd& live) {
  Stopwatch stopwatch;
  const pdf::PageRequest& request = asked.request;
  // Refuse before the content is parsed. The media box is no smaller than the crop box, but only
  // a loaded page tells its size.
  if (request.image && request.only == pdf::Only::all && request.box == protocol::Box::crop) {
    const protocol::PageSize size = document.page_size(asked.index);
    if (size != protocol::PageSize{}) check_layout(size, asked);
  }
  LoadedPage& page = load_page(document, asked);
  stop_if_cancelled(asked.id);
  protocol::PageDone done{.size = page.size(), .warnings = document.warnings()};
  done.warnings.set(pdf::Warning::damaged_content, page_is_damaged_);
  done.stages.load = stopwatch.lap();
  check_part(done.size, asked.geometry());
  const pdf::PageContent found = read_content(document, page, asked, done.warnings);
  const std::vector<std::byte> content = protocol::encode_details(found);
  if (request.extracts_text() || !request.parts.empty()) done.stages.text = stopwatch.lap();

  protocol::OutgoingPayload out;
  if (!request.draws(found)) {
    out = protocol::make_payload({content});
  } else {
    Drawing drawing{check_layout(done.size, asked),
                    asked.geometry().quarter_turns,
                    !request.no_annotations,
                    request.mono,
                    [&] { return cancel_list_.cancelled(asked.id); },
                    &large_images_};
    if (request.show_blocks) {
      drawing.overlay =
          std::bind_front(draw_overlay, found.blocks ? *found.blocks : read_blocks(page, asked),
                          protocol::turned(done.size, drawing.quarter_turns), drawing.layout);
    }
    image::Bitmap bitmap = shape_of(drawing.layout, request);
    const image::Colour colour = colour_of(request);
    const os::Mapping watched = live ? supply_live(bitmap, live) : os::Mapping();
    if (!live) canvas_.supply(bitmap);
    draw(page, drawing, bitmap, done.warnings);
    done.stages.draw = stopwatch.lap();
    if (live) {
      // Packing and encoding overwrite the pixels, which the parent must not see.
      canvas_.supply(bitmap);
      std::memcpy(bitmap.pixels, watched.bytes().data(), bitmap.size());
    }
    if (request.format) {
      const image::Encoding encoding{*request.format, request.quality, request.compression,
                                     request.rgb};
      const auto file = image::encode(
          bitmap, {encoding, colour, drawing.layout.dpi, drawing.layout.vertical_dpi});
      if (image::leaves_white(encoding)) canvas_.mark_white();
      out = protocol::make_payload({std::as_bytes(file.bytes()), content});
      done.stages.encode = stopwatch.lap();
    } else {
      const image::PackedInk ink = image::pack_ink(bitmap, colour);
      out = protocol::make_payload(
          {std::as_bytes(ink.spans.bytes()), std::as_bytes(ink.samples), content});
      if (!bitmap.alpha) canvas_.mark_white(ink.samples.size());
      done.stages.draw += stopwatch.lap();
    }
  }
  done.image_size = out.payload.size - content.size();
  done.payload = std::move(out.payload);
  return {std::move(done), std::move(out.file)};
}

LoadedPage& Server::load_page(Document& document, const protocol::Page& asked) {
  PageKey key{asked.document,
              asked.index,
              asked.request.box,
              asked.geometry(),
              asked.request.image,
              asked.request.extracts_text(),
              !asked.request.no_annotations,
              asked.request.print};
  keep_page_ = key.scale.is_partial();
  key.scale.region.reset();
  key.scale.crop.reset();
  if (page_ && key == page_key_) return *page_;
  // PDFium keeps one form view and one crop box for a page, however often it is loaded.
  if (page_key_.document == key.document && page_key_.index == key.index) page_.reset();
  // The most that PDFium may keep of one document before it is loaded afresh.
  constexpr std::uint64_t allowance = std::uint64_t{48} << 20U;
  if (document.needs_reload(max_memory_ == 0 ? allowance : std::min(allowance, max_memory_ / 4))) {
    page_.reset();
    document.reload();
  }
  if (document.own_stand_ins()) {
    page_.reset();
    document.use_pdfiums_stand_ins();
  }
  previous_page_ = std::move(page_);
  page_key_ = key;
  document.parser().turn_to(key.index);
  const auto load = [&](std::vector<FontUse> mend = {}) {
    auto page = std::make_unique<LoadedPage>(document, key.index, key.box, std::move(mend));
    if (key.print) page->show_as_printed();
    return page;
  };
  auto loaded = load();
  const std::vector<int> shown =
      key.annotations ? shown_appearances(loaded->handle()) : std::vector<int>{};
  page_is_damaged_ = document.is_damaged(key.index, {key.drawn, key.text, shown});
  if (document.has_new_repairs()) {
    previous_page_.reset();
    loaded.reset();
    document.reload();
    loaded = load();
  }
  page_ = std::move(loaded);
  // Which fonts lack letters shows only once the page is loaded.
  if (!key.drawn) return *page_;
  if (std::vector<FontUse> fonts = page_->fonts_to_mend(); !fonts.empty()) {
    const bool annotated = pdfium::FPDFPage_GetAnnotCount(page_->handle()) > 0;
    previous_page_.reset();
    page_.reset();
    document.use_own_stand_ins(
        [&](const StandInChoices& made) { return would_choose_alike(fonts, annotated, made); });
    page_ = load(std::move(fonts));
  }
  return *page_;
}

void Server::tidy() {
  previous_page_.reset();
  if (!keep_page_) page_.reset();
  canvas_.trim();
}

}  // namespace spool::worker
