// A window that shows the pages of a PDF as they arrive. Its thread never waits, and takes no lock:
// every reply runs in its message loop, even while the window is being dragged.
// Usage: pages FILE [--exit-when-done]

#include <windows.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <spool/adapters/win32.hpp>
#include <spool/pdf.hpp>

namespace {

namespace pdf = spool::pdf;

constexpr int page_side = 240;
constexpr int cell = page_side + 16;
constexpr int most_pages = 200;

class PageWindow {
 public:
  PageWindow(const std::filesystem::path& file, bool exit_when_done)
      : exit_when_done_(exit_when_done) {
    WNDCLASSW kind{};
    kind.style = CS_HREDRAW;
    kind.lpfnWndProc = on_message;
    kind.hCursor = LoadCursor(nullptr, IDC_ARROW);
    kind.hbrBackground = GetSysColorBrush(COLOR_APPWORKSPACE);
    kind.lpszClassName = L"pages";
    RegisterClassW(&kind);
    window_ = CreateWindowW(kind.lpszClassName, file.c_str(), WS_OVERLAPPEDWINDOW | WS_VISIBLE,
                            CW_USEDEFAULT, CW_USEDEFAULT, 4 * cell + 32, 3 * cell, nullptr, nullptr,
                            nullptr, nullptr);
    SetWindowLongPtrW(window_, GWLP_USERDATA, reinterpret_cast<LONG_PTR>(this));
    renderer_.open(file, {}, [this](spool::Task<pdf::Document>& task) { on_opened(task); });
  }

 private:
  void on_opened(spool::Task<pdf::Document>& task) {
    if (task.state() == spool::TaskState::cancelled) return;
    try {
      const pdf::Document document = task.get();
      awaited_ = std::min(document.page_count(), most_pages);
      pages_.resize(static_cast<std::size_t>(awaited_));
      for (int page = 0; page < awaited_; ++page) {
        renderer_.render(document, page, {.max_side = page_side},
                         [this, page](spool::Task<pdf::Image>& drawn) { on_drawn(page, drawn); });
      }
    } catch (const pdf::Error& error) {
      SetWindowTextA(window_, error.what());
      if (exit_when_done_) PostQuitMessage(1);
    }
  }

  void on_drawn(int page, spool::Task<pdf::Image>& task) {
    if (task.state() == spool::TaskState::cancelled) return;
    try {
      pages_[static_cast<std::size_t>(page)] = task.get();
    } catch (const pdf::Error& error) {
      SetWindowTextA(window_, error.what());  // The other pages still come.
    }
    const RECT place = place_of(page);
    InvalidateRect(window_, &place, FALSE);
    if (--awaited_ > 0 || !exit_when_done_) return;
    const auto has_come = [](const pdf::Image& image) { return image.width() > 0; };
    std::printf("got %d pages\n", static_cast<int>(std::ranges::count_if(pages_, has_come)));
    UpdateWindow(window_);
    PostQuitMessage(0);
  }

  RECT place_of(int page) const {
    RECT client{};
    GetClientRect(window_, &client);
    const int columns = std::max(1, static_cast<int>(client.right) / cell);
    const int left = page % columns * cell + 8;
    const int top = page / columns * cell + 8 - scrolled_;
    return {left, top, left + page_side, top + page_side};
  }

  void paint() const {
    PAINTSTRUCT painting{};
    HDC canvas = BeginPaint(window_, &painting);
    int page = 0;
    for (const pdf::Image& image : pages_) {
      const RECT place = place_of(page++);
      if (image.width() == 0) continue;
      // An Image has the layout of a 32-bit bitmap. A negative height puts the top row first.
      BITMAPINFO layout{};
      layout.bmiHeader.biSize = sizeof layout.bmiHeader;
      layout.bmiHeader.biWidth = image.stride() / 4;
      layout.bmiHeader.biHeight = -image.height();
      layout.bmiHeader.biPlanes = 1;
      layout.bmiHeader.biBitCount = 32;
      StretchDIBits(canvas, place.left, place.top, image.width(), image.height(), 0, 0,
                    image.width(), image.height(), image.data(), &layout, DIB_RGB_COLORS, SRCCOPY);
    }
    EndPaint(window_, &painting);
  }

  static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
    auto* self = reinterpret_cast<PageWindow*>(GetWindowLongPtrW(window, GWLP_USERDATA));
    if (self != nullptr && message == WM_PAINT) {
      self->paint();
    } else if (self != nullptr && message == WM_MOUSEWHEEL) {
      self->scrolled_ = std::max(0, self->scrolled_ - GET_WHEEL_DELTA_WPARAM(wparam));
      InvalidateRect(window, nullptr, TRUE);
    } else if (message == WM_DESTROY) {
      PostQuitMessage(0);
    } else {
      return DefWindowProcW(window, message, wparam, lparam);
    }
    return 0;
  }

  bool exit_when_done_;
  HWND window_ = nullptr;
  std::vector<pdf::Image> pages_;
  int awaited_ = 0;
  int scrolled_ = 0;
  // These come last, so that the replies which their destructors run still find the members above.
  spool::Executor pool_;
  spool::Win32Adapter replies_;
  pdf::Renderer renderer_{pool_, {.nice = 10}};
};

}  // namespace

int wmain(int argc, wchar_t** argv) {
  if (argc < 2) {
    std::fputs("usage: pages FILE [--exit-when-done]\n", stderr);
    return 2;
  }
  PageWindow window(argv[1], argc > 2 && std::wstring(argv[2]) == L"--exit-when-done");
  MSG message{};
  while (GetMessageW(&message, nullptr, 0, 0) > 0) DispatchMessageW(&message);
  return static_cast<int>(message.wParam);
}
