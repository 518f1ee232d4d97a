#include <iostream>

#include <spool/spool.hpp>

namespace {

spool::Coroutine<int> answer(spool::Executor& pool) {
  const int six = co_await pool.submit([] { return 6; });
  co_return six * 7;
}

}  // namespace

int main() {
  spool::Executor pool;
  const int value = pool.spawn(answer(pool)).get();
  std::cout << "The answer is " << value << '\n';
  return value == 42 ? 0 : 1;
}
