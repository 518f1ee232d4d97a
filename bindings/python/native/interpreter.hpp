#pragma once

// What every part of the module needs of the interpreter. No thread of spool ever takes the GIL, so
// the interpreter may end while they run.

#include <nanobind/nanobind.h>

#include <chrono>
#include <string>
#include <string_view>
#include <thread>

namespace spool::python {

namespace nb = nanobind;

/// Lets other Python threads run while it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // Before 3.14, an interpreter that is ending unwinds a daemon thread that asks for the GIL,
      // which would abort the process here. So the thread waits for the end, as it does in 3.14.
      while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Takes over the result of a C API call, or throws the error that it set.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// The bytes that a str stands for as a file name, as os.fsencode gives them.
inline std::string name_of(nb::handle name) {
  const auto bytes = nb::borrow<nb::bytes>(checked(PyUnicode_EncodeFSDefault(name.ptr())));
  return {bytes.c_str(), bytes.size()};
}

/// A str, as os.fsdecode gives it. On Windows that refuses stray bytes, which a message may quote.
inline nb::object name_to_python(std::string_view name) {
  const auto size = static_cast<Py_ssize_t>(name.size());
  if (PyObject* text = PyUnicode_DecodeFSDefaultAndSize(name.data(), size)) return nb::steal(text);
  PyErr_Clear();
  return checked(PyUnicode_DecodeUTF8(name.data(), size, "surrogateescape"));
}

inline std::chrono::nanoseconds duration_of(double seconds) {
  return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace spool::python
