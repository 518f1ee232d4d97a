// decrypt FILE PASSWORD: prints a PDF's title and content streams. It has the worker's qpdf and
// ciphers, and like the worker it first uses them inside the sandbox.

#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include <qpdf/QPDF.hh>

#include "os/sandbox.hpp"

int main(int count, char** arguments) {
  if (count != 3) return 2;
  std::ifstream file(arguments[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  std::cerr << spool::os::enter_sandbox({}, -1) << '\n';
  try {
    QPDF pdf;
    pdf.processMemoryFile("input", bytes.data(), bytes.size(), arguments[2]);
    std::cout << pdf.getTrailer().getKey("/Info").getKey("/Title").getUTF8Value() << '\n';
    for (QPDFObjectHandle page : pdf.getAllPages()) {
      auto content = page.getKey("/Contents").getStreamData();
      std::cout.write(reinterpret_cast<const char*>(content->getBuffer()),
                      static_cast<std::streamsize>(content->getSize()));
    }
  } catch (const std::exception& error) {
    std::cout << error.what();
    return 1;
  }
}
