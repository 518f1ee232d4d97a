// Does work on a pool and takes each result on the main thread, with no lock.

#include <iostream>
#include <stdexcept>
#include <string>

#include <spool/spool.hpp>

int main() {
  spool::Executor pool;

  int total = 0;  // Only replies touch it, and they run on this thread.
  for (const std::string text : {"12", "30", "oops"}) {
    const auto parse = [text] { return std::stoi(text); };
    pool.submit(parse, [&total, text](spool::Task<int>& task) {
      try {
        total += task.get();
      } catch (const std::invalid_argument&) {
        std::cout << text << " is not a number\n";
      }
    });
  }

  pool.wait_idle();  // Runs the replies while it waits.
  std::cout << "total " << total << '\n';
}
