// Continuations, a join, a promise, a strand and bulk work.

#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include <spool/spool.hpp>

int main() {
  spool::Executor pool;

  const auto answer = pool.submit([] { return 6; }).then([](int six) { return six * 7; });
  answer.then(spool::Dispatcher::current(), [](int value) { std::cout << value << " on main\n"; })
      .get();

  const spool::Promise<std::string> greeting(pool);
  std::thread other_library([greeting] { greeting.set_value("hello"); });
  const auto [text, number] = spool::when_all(greeting.task(), answer).get();
  std::cout << text << ' ' << number << '\n';
  other_library.join();

  std::string letters;  // Only the strand touches it, so it needs no lock.
  const spool::Strand strand(pool);
  for (const char letter : {'a', 'b', 'c'}) strand.post([&letters, letter] { letters += letter; });
  std::cout << strand.submit([&] { return letters; }).get() << '\n';

  std::vector<std::size_t> squares(1000);
  pool.bulk(squares.size(), [&](std::size_t index) { squares[index] = index * index; }).get();
  std::cout << squares.back() << '\n';
}
