// Views.

#include <optional>
#include <string>

#include <spool/pdf/view.hpp>

#include "capi/pdf_handles.hpp"

using namespace spool;
using namespace spool::capi;

struct spool_pdf_view {
  std::shared_ptr<pdf::Renderer> renderer;  // Handles are freed in any order.
  std::shared_ptr<char> alive;
  pdf::View view;
  Dispatcher thread = Dispatcher::current();
  int page_count = 0;
  std::string error{};
};

namespace {

template <class Body>
spool_status with_view(spool_pdf_view* handle, Body body) {
  return guard([&] {
    if (!need(handle, "view").thread.is_current()) {
      throw Failure(SPOOL_MISUSE, "a view is for the thread that made it");
    }
    body(handle->view);
  });
}

}  // namespace

spool_status spool_pdf_view_new(spool_pdf_renderer* renderer, spool_pdf_view_fn on_event,
                                void* user, spool_destroy_fn destroy, spool_pdf_view** view) {
  return guard([&] {
    const auto tell = bind_shared(on_event, UserData(user, destroy));
    auto& made = output(view, "view");
    need(on_event, "on_event");
    const std::shared_ptr<pdf::Renderer>& shared = need(renderer, "renderer").renderer;
    const auto alive = std::make_shared<char>();
    pdf::ViewOptions options{
        .on_change = [tell] { tell(SPOOL_PDF_VIEW_CHANGED, ""); },
        .on_link = [tell](const std::string& uri) { tell(SPOOL_PDF_VIEW_LINK, uri.c_str()); },
        .on_copy =
            [tell, weak = std::weak_ptr(alive)](const std::string& text, const std::string& error) {
              tell(SPOOL_PDF_VIEW_COPIED, text.c_str());  // This may free the view.
              if (!error.empty() && !weak.expired())
                tell(SPOOL_PDF_VIEW_COPY_FAILED, error.c_str());
            }};
    made = new spool_pdf_view{shared, alive, pdf::View(*shared, std::move(options))};
  });
}

void spool_pdf_view_free(spool_pdf_view* view) { free_handle(view); }

spool_status spool_pdf_view_set_document(spool_pdf_view* view, spool_pdf_document* document) {
  return with_view(view, [&](pdf::View& it) {
    it.set_document(document != nullptr ? document->document : pdf::Document());
    view->page_count = spool_pdf_document_page_count(document);
  });
}

spool_status spool_pdf_view_resize(spool_pdf_view* view, int width, int height, double dpi) {
  return with_view(view, [&](pdf::View& it) { it.resize(width, height, dpi); });
}

spool_status spool_pdf_view_set_zoom(spool_pdf_view* view, double zoom, double x, double y) {
  return with_view(view, [&](pdf::View& it) { it.set_zoom(zoom, x, y); });
}

spool_status spool_pdf_view_set_fit(spool_pdf_view* view, spool_pdf_fit fit) {
  return with_view(
      view, [&](pdf::View& it) { it.set_fit(convert(fit, pdf::Fit::page, "spool_pdf_fit")); });
}

spool_status spool_pdf_view_scroll_to(spool_pdf_view* view, int64_t x, int64_t y) {
  return with_view(view, [&](pdf::View& it) { it.scroll_to(x, y); });
}

spool_status spool_pdf_view_go_to(spool_pdf_view* view, int page, double left, double top) {
  const auto given = [](double points) {
    return points < 0 ? std::nullopt : std::optional(points);
  };
  return with_view(view, [&](pdf::View& it) { it.go_to(page, given(left), given(top)); });
}

spool_status spool_pdf_view_mouse(spool_pdf_view* view, spool_pdf_mouse action, double x,
                                  double y) {
  return with_view(view, [&](pdf::View& it) {
    switch (convert(action, SPOOL_PDF_MOUSE_RELEASE, "spool_pdf_mouse")) {
      case SPOOL_PDF_MOUSE_PRESS: return it.press(x, y);
      case SPOOL_PDF_MOUSE_DOUBLE_CLICK: return it.press(x, y, true);
      case SPOOL_PDF_MOUSE_DRAG: return it.drag(x, y);
      case SPOOL_PDF_MOUSE_RELEASE: return it.release(x, y);
    }
  });
}

spool_status spool_pdf_view_hit(spool_pdf_view* view, double x, double y, spool_pdf_hit* hit) {
  return with_view(view, [&](const pdf::View& it) {
    auto& made = output(hit, "hit");
    made = static_cast<spool_pdf_hit>(it.hit(x, y));
  });
}

spool_status spool_pdf_view_open_address(spool_pdf_view* view, const char* uri) {
  return with_view(view, [&](pdf::View& it) { it.open_address(or_empty(uri)); });
}

spool_status spool_pdf_view_select_all(spool_pdf_view* view) {
  return with_view(view, [](pdf::View& it) { it.select_all(); });
}

spool_status spool_pdf_view_select_match(spool_pdf_view* view) {
  return with_view(view, [](pdf::View& it) { it.select_match(); });
}

spool_status spool_pdf_view_copy(spool_pdf_view* view) {
  return with_view(view, [](pdf::View& it) { it.copy(); });
}

spool_status spool_pdf_view_find(spool_pdf_view* view, const char* phrase) {
  return with_view(view, [&](pdf::View& it) { it.find(or_empty(phrase)); });
}

spool_status spool_pdf_view_find_next(spool_pdf_view* view, int backwards) {
  return with_view(view, [&](pdf::View& it) { it.find_next(backwards != 0); });
}

spool_status spool_pdf_view_get_state(spool_pdf_view* view, spool_pdf_view_state* state) {
  return with_view(view, [&](const pdf::View& it) {
    fill(state, "spool_pdf_view_state", [&] {
      const pdf::ViewState now = it.state();
      const std::vector<pdf::ShownPage> shown = it.shown_pages();
      return spool_pdf_view_state{.size = 0,
                                  .revision = now.revision,
                                  .width = now.width,
                                  .height = now.height,
                                  .x = now.x,
                                  .y = now.y,
                                  .matches = now.matches,
                                  .match = now.match,
                                  .zoom = now.zoom,
                                  .fit = static_cast<spool_pdf_fit>(now.fit),
                                  .page = now.page,
                                  .first_shown = shown.empty() ? 0 : shown.front().page,
                                  .last_shown = shown.empty() ? -1 : shown.back().page,
                                  .complete = now.complete,
                                  .has_selection = now.has_selection,
                                  .searching = now.searching,
                                  .unsearched = now.unsearched};
    });
  });
}

spool_status spool_pdf_view_page(spool_pdf_view* view, int page, spool_pdf_shown_page* shown) {
  return with_view(view, [&](const pdf::View& it) {
    fill(shown, "spool_pdf_shown_page", [&] {
      if (page < 0 || page >= view->page_count) {
        throw Failure(SPOOL_PDF_PAGE_OUT_OF_RANGE, "the view has no page " + std::to_string(page));
      }
      view->error.clear();
      for (const pdf::ShownPage& one : it.shown_pages()) {
        if (one.page == page) view->error = one.error;
      }
      const auto [x0, y0, x1, y1] = it.page_box(page);
      return spool_pdf_shown_page{0, view->error.c_str(), {x0, y0, x1, y1}};
    });
  });
}

spool_status spool_pdf_view_paint(spool_pdf_view* view, uint8_t* top_row, int stride,
                                  uint32_t background) {
  return with_view(
      view, [&](const pdf::View& it) { it.paint(&need(top_row, "top_row"), stride, background); });
}
